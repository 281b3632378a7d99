"""Frames a second through a real server, beside the yardstick in the same run."""

import subprocess
from statistics import fmean

import numpy as np

import yardstick
from painmodels.arrays import Array
from painmodels.bundle import Bundle, Network
from painwatch.core.grading import odds_of
from rig import BUILD, PAINWATCH, Load, Rows, footage, percentile, request, served

_DASHBOARD = {"name": "dashboard", "role": "dashboard"}


def ward(seconds: float) -> Rows:
    baseline, clips = yardstick.frames_a_second(seconds / 2), footage()
    yield "Yardstick", f"{baseline:.1f} frames/s"
    with served() as server:
        url, token = server.url, server.client.post("/v1/tokens", json=_DASHBOARD).json()["token"]
        peak = Load(seconds).run(url, clips).rate
        device = server.client.get("/readyz").json()["device"]
        yield f"Default bundle on {device}", f"{peak:.0f} frames/s, {peak / baseline:.1f}x"

        load = Load(seconds).run(url, clips, 20, rate=0.8 * peak)
        scored = f"{len(load.latencies) / len(load.answers):.1%} scored"
        yield "Sent to answered at 80% of capacity, p99", f"{percentile(load.latencies)}; {scored}"

        rest: list[float] = []
        polling = [request(url, "/v1/beds", token, 0.5, rest)]
        load = Load(seconds).run(url, clips, 20, rate=3 * peak, beside=polling)
        shares = load.by_bed.values()
        yield "Three times capacity: throughput", f"{load.rate / peak:.0%} of the peak"
        yield (
            "Three times capacity: least and most served bed",
            f"{min(shares)}, {max(shares)} frames",
        )
        yield (
            "Three times capacity: frames and REST, p99",
            f"{percentile(load.latencies)}, {percentile(rest)}",
        )

        before = Load(seconds / 2).run(url, clips).rate
        crowd = [request(url, "/v1/beds", token, 1, rest) for _ in range(50)]
        crowd += [request(url, "/v1/events", token, 1, rest) for _ in range(200)]
        watched = Load(seconds).run(url, clips, beside=crowd).rate
        alone = fmean([before, Load(seconds / 2).run(url, clips).rate])
        yield "50 dashboards and 200 listeners cost", f"{1 - watched / alone:.0%} of throughput"


def paper(seconds: float) -> Rows:
    from painlab.training.paper import some_heads

    if not (folder := BUILD / "paper").exists():
        subprocess.run([*PAINWATCH, "bundle", "build", "paper", folder], check=True)
    baseline = yardstick.frames_a_second(seconds / 2)
    with served(bundle=folder) as server:
        rate = Load(seconds).run(server.url, footage()).rate
    yield "Paper-size bundle", f"{rate:.0f} frames/s, {rate / baseline:.1f}x of {baseline:.1f}"
    heads = np.concatenate([some_heads(Bundle.open(), seed) for seed in range(1, 9)])
    plain, tuned = (
        _levels(Bundle.open(folder).graph(Network.SAFEPA, p), heads) for p in (None, "cpu")
    )
    yield (
        "Its levels in int8 that are the same in fp32",
        f"{(plain == tuned).sum()} of {len(heads)}",
    )


def _levels(graph: bytes, heads: Array) -> Array:
    session = yardstick.session(graph)
    rows = (session.run(None, {"input": head[None]})[0][0] for head in heads)
    return np.array([sum(odds > 0 for odds in odds_of(row.tolist())) for row in rows])
