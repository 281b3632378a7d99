// The pages with which a ward measures Painwatch against its own nurses.

import { href } from "../href";
import { isAdmin } from "../session/session";
import { Shown } from "../ui/loaded";
import { Tabs } from "../ui/parts";
import { ReportTab } from "./ReportTab";
import { ReviewTab } from "./ReviewTab";
import { TuningTab } from "./TuningTab";
import { useWardChoice, WardPicker } from "./wardChoice";

const TABS = { "": "Review", report: "Report", tuning: "Tuning" };

export function PilotPage({ tab }: { tab: string }) {
  const allowed = Object.entries(TABS).filter(([name]) => isAdmin.value || name !== "tuning");
  const shown = allowed.some(([name]) => name === tab) ? tab : "";
  const tabs = allowed.map(([name, text]) => ({
    text,
    to: href("pilot", name),
    isCurrent: name === shown,
  }));
  const choice = useWardChoice(shown === "tuning" ? "one ward" : "or all beds");
  return (
    <div class="page">
      <div class="split titled">
        <h1>Pilot {shown || "review"}</h1>
        {choice.value?.choices[1] && <WardPicker chosen={choice.value} />}
      </div>
      <Tabs label="Pilot" tabs={tabs} />
      <Shown from={choice}>
        {(chosen) => (
          <>
            {shown === "" && <ReviewTab chosen={chosen} />}
            {shown === "report" && <ReportTab chosen={chosen} />}
            {shown === "tuning" && <TuningTab chosen={chosen} />}
          </>
        )}
      </Shown>
    </div>
  );
}
