// A report's figures and plots, each with a sentence that explains it.

import type { Alarm, Report } from "../api/types";
import { duration, inZone, shortDate } from "../time";
import { Panel, Table } from "../ui/parts";
import { bedName, CAUSES, counted, joined } from "../words";
import { AgreementPanel } from "./AgreementPanel";
import { everyDayAmong } from "./days";
import { intervalOf, NO_FIGURE, percent, tenths, ticksUpTo } from "./figures";
import { AsTable, Bars, Columns } from "./plots";
import { Printed } from "./printing";
import { Stat } from "./Stat";
import { placeOf } from "./wardChoice";

interface Props {
  report: Report;
}

type Coverage = Pick<Report, "bed_days" | "share_seen" | "alarms" | "alarms_per_bed_day">;

const seconds = (value: number | null) => (value === null ? NO_FIGURE : duration(1000 * value));
const hourName = (hour: number) => `${String(hour).padStart(2, "0")}:00`;

function CoverageTable({ by, rows }: { by: string; rows: [string, Coverage][] }) {
  return (
    <AsTable>
      <Table
        columns={[by, "Bed-days", "Seen", "Alarms", "A bed-day"]}
        empty=""
        rows={rows.map(([name, row], key) => ({
          key,
          cells: [
            name,
            tenths(row.bed_days),
            percent(row.share_seen),
            String(row.alarms),
            tenths(row.alarms_per_bed_day),
          ],
        }))}
      />
    </AsTable>
  );
}

function Headlines({ report }: Props) {
  const { intervals, alarms, judged } = report;
  return (
    <Panel title="At a glance">
      <dl class="stats">
        <Stat
          name="Alarms a bed-day"
          figure={tenths(report.alarms_per_bed_day)}
          more={intervalOf(intervals.alarms_per_bed_day, tenths)}
          meaning={`How often one patient's bed raised a pain alarm in 24 hours: ${alarms} in all, ${report.shadow_alarms} in shadow mode.`}
        />
        <Stat
          name="True alarms"
          figure={percent(report.true_share)}
          more={judged ? intervalOf(intervals.true_share, percent) : "No alarm has a verdict"}
          meaning={`Of the alarms that nurses judged, how many were real pain: ${report.true_alarms} of ${judged}.`}
        />
        <Stat
          name="Not judged"
          figure={percent(report.unjudged_share)}
          more={`${alarms - judged} of ${counted(alarms, "alarm")}`}
          meaning="The more alarms lack a verdict, the less the share of true ones can be trusted."
        />
        <Stat
          name="Time seen"
          figure={percent(report.share_seen)}
          more={intervalOf(intervals.share_seen, percent)}
          meaning="How much of the patients' time the face was scored. Of the rest, nothing is known."
        />
      </dl>
      <p class="soft">
        A 95% interval is where the figure would probably lie with other patients like these.
      </p>
    </Panel>
  );
}

function Answering({ report: { time_to_answer: times } }: Props) {
  return (
    <Panel title="Time to answer">
      {!times && (
        <p class="soft">There was no live pain alarm. Nobody answers those of shadow mode.</p>
      )}
      {times && (
        <dl class="stats">
          <Stat
            name="Half within"
            figure={seconds(times.median_seconds)}
            meaning="From a live pain alarm to its acknowledgement."
          />
          <Stat
            name="Nine in ten within"
            figure={seconds(times.p90_seconds)}
            meaning={`${times.answered} were answered, and ${times.unanswered} were not.`}
          />
        </dl>
      )}
    </Panel>
  );
}

function Faults({ report }: Props) {
  const counts = Object.entries(report.technical_alarms) as [Alarm["cause"], number][];
  const most = Math.max(...counts.map(([, count]) => count));
  return (
    <Panel title="Technical alarms">
      <p class="soft">
        {counts.length > 0
          ? "How often Painwatch could not watch or call, and why."
          : "There were none."}
      </p>
      {counts.length > 0 && (
        <Bars
          bars={counts.map(([cause, count]) => ({
            name: CAUSES[cause],
            share: count / most,
            text: String(count),
          }))}
        />
      )}
    </Panel>
  );
}

function ByDay({ report: { days } }: Props) {
  const alarms = new Map(days.map((day) => [day.day, day.alarms]));
  const calendar = everyDayAmong([...alarms.keys()]);
  const y = { ticks: ticksUpTo(Math.max(4, ...days.map((day) => day.alarms))), write: String };
  return (
    <Panel title="Pain alarms by day">
      <p class="soft">
        All beds together, so a fuller ward has more. A dot is a day without patients.
      </p>
      <Columns
        label="Pain alarms by day. The table below has its figures."
        y={y}
        columns={calendar.map((date) => ({
          name: shortDate(date),
          value: alarms.get(date) ?? null,
        }))}
      />
      <CoverageTable by="Day" rows={days.map((day) => [shortDate(day.day), day])} />
    </Panel>
  );
}

function ByHour({ report: { hours } }: Props) {
  return (
    <Panel title="Time seen by hour of day">
      <p class="soft">
        A dip shows when pain can be missed, as in a dark room. A dot is an hour without patients.
      </p>
      <Columns
        label="Time seen by hour of day. The table below has its figures."
        y={{ ticks: [0, 0.25, 0.5, 0.75, 1], write: percent }}
        columns={hours.map((each) => ({ name: hourName(each.hour), value: each.share_seen }))}
      />
      <CoverageTable by="Hour" rows={hours.map((each) => [hourName(each.hour), each])} />
    </Panel>
  );
}

function ByBed({ report: { beds } }: Props) {
  return (
    <Panel title="Time seen by bed">
      <p class="soft">A bed that is seen less than the others may need its camera moved.</p>
      <Bars
        bars={beds.map(({ bed, share_seen }) => ({
          name: bedName(bed),
          share: share_seen ?? 0,
          text: percent(share_seen),
        }))}
      />
      <CoverageTable by="Bed" rows={beds.map((each) => [bedName(each.bed), each])} />
    </Panel>
  );
}

export function ReportSheet({ report }: Props) {
  const { day } = inZone(report.time_zone);
  const title = joined(
    placeOf(report.ward),
    `${day(report.since)} to ${day(Date.parse(report.until) - 1)}`,
  );
  return (
    <>
      <div class="sheet-head">
        <h2>{title}</h2>
        <p class="soft">
          {joined(
            counted(report.patients, "patient"),
            `${tenths(report.bed_days)} bed-days`,
            `days and hours are in ${report.time_zone}`,
          )}
        </p>
        <Printed title={title} zone={report.time_zone} />
      </div>
      {report.note && <p class="notice">{report.note}</p>}
      {report.patients > 0 && (
        <>
          <Headlines report={report} />
          <div class="columns">
            <ByDay report={report} />
            <ByHour report={report} />
          </div>
          <div class="columns">
            <Answering report={report} />
            <Faults report={report} />
          </div>
          <ByBed report={report} />
          {report.agreement?.map((each) => (
            <AgreementPanel key={`${each.scale} ${each.blind}`} of={each} />
          ))}
          {!report.agreement && (
            <Panel title="Agreement with the nurses">
              <p class="soft">
                No nurse entered a bedside score in these days, so there is nothing to compare with.
              </p>
            </Panel>
          )}
        </>
      )}
    </>
  );
}
