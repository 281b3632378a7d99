"""Prints the API's description, from which the station's types are generated."""

import json
import re
from typing import NoReturn

from painwatch.api.app import create_app


def _no_service() -> NoReturn:
    raise NotImplementedError


description = create_app(_no_service).openapi()
schemas = description["components"]["schemas"]
answers = [route["responses"] for path in description["paths"].values() for route in path.values()]

# An answer has every one of its fields, also those that have a default.
unvisited = [answers]
visited: set[str] = set()
while unvisited:
    for name in set(re.findall(r'schemas/([^"]+)"', json.dumps(unvisited.pop()))) - visited:
        visited.add(name)
        unvisited.append(schemas[name])
        schemas[name]["required"] = list(schemas[name].get("properties", ()))
print(json.dumps(description))
