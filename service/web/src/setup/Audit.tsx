// Who did what, a page at a time.

import { useState } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Credential } from "../api/types";
import { clockWithSeconds, day } from "../time";
import { Button } from "../ui/Button";
import { Shown, useLoaded } from "../ui/loaded";
import { Picker } from "../ui/Picker";
import { Panel, Table } from "../ui/parts";
import { ACTIONS, subjectOf } from "./auditWords";
import { bedChoices } from "./Logins";

const PAGE_SIZE = 25;
const REFRESH_MS = 5000;

export function Audit({ logins }: { logins: Credential[] }) {
  const [filters, setFilters] = useState({ who: "", bed: "", action: "" });
  const [cursors, setCursors] = useState<number[]>([]);
  const query = {
    who: filters.who || null,
    bed: filters.bed || null,
    action: filters.action ? [filters.action] : null,
    cursor: cursors.at(-1),
    limit: PAGE_SIZE,
  };
  const load = () => answer(api.GET("/v1/audit", { params: { query } }));
  const page = useLoaded(load, JSON.stringify(query), REFRESH_MS);
  const filter = (name: keyof typeof filters) => ({
    value: filters[name],
    onChange(value: string) {
      setFilters({ ...filters, [name]: value });
      setCursors([]);
    },
  });
  // The log also names people whose logins are gone.
  const onPage = page.value?.items.map((entry) => entry.who) ?? [];
  const names = [...new Set([...logins.map((each) => each.name), ...onPage, filters.who])];
  const people = names
    .filter(Boolean)
    .toSorted()
    .map((name) => [name, name] as const);
  const next = page.value?.next;
  const paging = (
    <>
      <Button
        repeats
        disabled={cursors.length === 0}
        onPress={() => setCursors(cursors.slice(0, -1))}
      >
        Newer
      </Button>
      <Button repeats disabled={!next} onPress={() => setCursors([...cursors, Number(next)])}>
        Older
      </Button>
    </>
  );
  return (
    <Panel title="Audit log" tools={paging}>
      <div class="fields">
        <Picker label="Who" choices={[["", "Anyone"], ...people]} {...filter("who")} />
        <Picker
          label="Did"
          choices={[["", "Anything"], ...Object.entries(ACTIONS)]}
          {...filter("action")}
        />
        <Picker label="Where" choices={[["", "Anywhere"], ...bedChoices()]} {...filter("bed")} />
      </div>
      <Shown from={page}>
        {({ items }) => (
          <Table
            columns={["Time", "Who", "Did", "To"]}
            empty="Nothing matches."
            rows={items.map((entry) => ({
              key: entry.id,
              cells: [
                `${day(entry.time)} ${clockWithSeconds(entry.time)}`,
                entry.who,
                ACTIONS[entry.action] ?? entry.action,
                subjectOf(entry),
              ],
            }))}
          />
        )}
      </Shown>
    </Panel>
  );
}
