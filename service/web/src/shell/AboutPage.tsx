// What the served models were trained and measured on.

import { answer, api } from "../api/client";
import { MINUTE } from "../time";
import { Shown, useLoaded } from "../ui/loaded";
import { Panel, Table } from "../ui/parts";

function List({ lines }: { lines: string[] }) {
  return (
    <ul class="bullets">
      {lines.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  );
}

export function AboutPage() {
  const bundle = useLoaded(() => answer(api.GET("/v1/bundle")), "bundle", MINUTE);
  return (
    <div class="page">
      <h1>About the models</h1>
      <Shown from={bundle}>
        {({ limits, trained_on, results, bundle }) => (
          <>
            <Panel title="Limits">
              <List lines={limits} />
            </Panel>
            <Panel title={`What ${bundle} was trained on`}>
              <List lines={trained_on} />
            </Panel>
            <Panel title="What was measured">
              <Table
                columns={["Data", "Measure", "Value", "Cases"]}
                empty="Nothing was measured."
                rows={results.map(({ data, measure, value, count }, key) => ({
                  key,
                  cells: [data, measure, String(value), String(count)],
                }))}
              />
            </Panel>
          </>
        )}
      </Shown>
      <p class="soft">
        <a href="web/licences.txt">Licences of this page's libraries and typeface</a>
      </p>
    </div>
  );
}
