// Asks for a report's ward and days, shows it, and offers it as files.

import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { answer, api } from "../api/client";
import { browserZone } from "../time";
import { Button } from "../ui/Button";
import { saveFile } from "../ui/download";
import { Shown, useLoaded } from "../ui/loaded";
import { chosenDays, DaysForm } from "./DaysForm";
import type { Days } from "./days";
import { PrintButton } from "./printing";
import { ReportSheet } from "./ReportSheet";
import type { Chosen } from "./wardChoice";

export function ReportTab({ chosen }: { chosen: Chosen }) {
  const [days, setDays] = useState(() => chosenDays(chosen.zone));
  const params = { query: { ward: chosen.name || null, zone: browserZone(), ...days } };
  const report = useLoaded(
    () => answer(api.GET("/v1/report", { params })),
    JSON.stringify(params),
    null,
  );

  async function show(asked: Days): Promise<void> {
    if (asked.since === days.since && asked.until === days.until) await report.reload();
    else setDays(asked);
  }

  async function download(kind: "html" | "csv"): Promise<void> {
    const file = await answer(api.GET(`/v1/report.${kind}`, { params, parseAs: "blob" }));
    saveFile(
      file,
      `Painwatch report ${chosen.name || "all beds"} ${days.since} to ${days.until}.${kind}`,
    );
  }

  return (
    <>
      <div class="toolbar">
        <DaysForm zone={chosen.zone} action="Show" onSubmit={show} />
        <div class="row last">
          <Button
            label="Download as HTML"
            disabled={!report.value}
            onPress={() => download("html")}
          >
            <Download /> HTML
          </Button>
          <Button label="Download as CSV" disabled={!report.value} onPress={() => download("csv")}>
            <Download /> CSV
          </Button>
          <PrintButton disabled={!report.value} />
        </div>
      </div>
      <Shown from={report}>{(value) => <ReportSheet report={value} />}</Shown>
    </>
  );
}
