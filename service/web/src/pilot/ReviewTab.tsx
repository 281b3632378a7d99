// The queue of shadow alarms, which nurses mark true or false one at a time.

import { Check, SkipForward, Undo2, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Alarm } from "../api/types";
import { href } from "../href";
import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { clock, iso, MINUTE } from "../time";
import { Button, useSettled } from "../ui/Button";
import { Shown, useLoaded } from "../ui/loaded";
import { Panel } from "../ui/parts";

import { bedName, counted, joined, titleOf, VERDICTS } from "../words";
import { Around, Signs } from "./Evidence";
import { advance, EMPTY, giveWay, judge, leftIn, skip, takeBack, type Verdict } from "./queue";
import type { Chosen } from "./wardChoice";

const REFRESH_MS = 10_000;
const WATCH_MS = 2000;
const MOST_LISTED = 1000;
const BLIND_MINUTES = 15;
// Long enough to swallow a double tap, and too short to wait for.
const SETTLE_MS = 300;

const fetchAlarm = ({ id }: Alarm) =>
  answer(api.GET("/v1/alarms/{id}", { params: { path: { id: id ?? 0 } } }));

const sendVerdict = ({ uid }: Alarm, verdict: Verdict | null) =>
  api.POST("/v1/alarms/{id}/acknowledge", { params: { path: { id: uid } }, body: { verdict } });

/** Says who has judged an alarm, if anyone has. */
function judgementOf(alarm: Alarm | null): string | null {
  if (!alarm?.verdict) return null;
  const verdict = VERDICTS[alarm.verdict].toLowerCase();
  return `${alarm.findings_by?.verdict ?? "A colleague"} has just marked it as a ${verdict}.`;
}

/** Lets a letter press the button inside `area` that shows it. */
function useKeys() {
  const area = useRef<HTMLDivElement>(null);
  useEffect(() => {
    function press(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).closest("input, textarea, dialog");
      if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      const keys = [...(area.current?.querySelectorAll("kbd") ?? [])];
      const key = keys.find((each) => each.textContent === event.key.toUpperCase());
      if (!key) return;
      // The list of wards keeps the focus after a choice, and would take the letter for another.
      event.preventDefault();
      key.click();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  return area;
}

function Finished({ skipped, onAgain }: { skipped: number; onAgain: () => void }) {
  if (skipped > 0) {
    return (
      <div class="panel message">
        <h2>You have skipped {counted(skipped, "alarm")}</h2>
        <Button kind="main" onPress={onAgain}>
          Go through them again
        </Button>
      </div>
    );
  }
  return (
    <div class="panel message">
      <h2>No alarm waits for a verdict</h2>
      <p class="soft">
        The alarms of beds in shadow mode come here. Their verdicts go into the{" "}
        <a href={href("pilot", "report")}>report</a>.
      </p>
    </div>
  );
}

function Review({ ward, isBlind }: { ward: string; isBlind: boolean }) {
  const latest = () => serverNow(live.peek()) - (isBlind ? BLIND_MINUTES * MINUTE : 0);
  function load() {
    const until = isBlind ? iso(latest()) : null;
    const query = {
      ward: ward || null,
      shadow: true,
      kind: "pain",
      judged: false,
      until,
      limit: MOST_LISTED,
    } as const;
    return answer(api.GET("/v1/alarms", { params: { query } }));
  }
  const page = useLoaded(load, "queue", REFRESH_MS);
  const listed = page.value?.items ?? [];
  const [queue, setQueue] = useState(EMPTY);
  const { current } = queue;
  const last = queue.given.at(-1);
  const turn = `${current?.uid} ${queue.given.length}`;
  const watched = useLoaded(async () => current && fetchAlarm(current), turn, WATCH_MS);
  const [isBusy, setBusy] = useState(false);
  // Said beside the count, as a toast would cover the buttons.
  const [overtaken, setOvertaken] = useState<string | null>(null);
  const isReady = useSettled(turn, SETTLE_MS) && !isBusy;
  const judgement = isBusy ? null : judgementOf(watched.value);
  const area = useKeys();
  useLayoutEffect(() => {
    if (!current) setQueue((before) => advance(before, listed));
  }, [page.value]);

  async function alone(work: () => Promise<void>): Promise<void> {
    setBusy(true);
    setOvertaken(null);
    await work().finally(() => setBusy(false));
  }

  function leaveToColleague(alarm: Alarm): void {
    setQueue(giveWay(queue, listed, alarm, Math.random()));
    void page.reload();
  }

  async function give(alarm: Alarm, verdict: Verdict): Promise<void> {
    const earlier = judgementOf(await fetchAlarm(alarm));
    if (earlier) {
      leaveToColleague(alarm);
      setOvertaken(`Your last verdict was not saved. ${earlier}`);
      return;
    }
    await sendVerdict(alarm, verdict);
    setQueue(judge(queue, listed, alarm, verdict));
  }

  async function undo(alarm: Alarm): Promise<void> {
    await sendVerdict(alarm, null);
    await page.reload();
    setQueue(takeBack(queue));
  }

  function pass(alarm: Alarm): void {
    setOvertaken(null);
    if (judgement) leaveToColleague(alarm);
    else setQueue(skip(queue, listed, alarm));
  }

  const left = leftIn(queue, listed).length;
  const count = `${page.value?.next ? "Over " : ""}${left} left`;
  const warning = judgement ?? overtaken;
  const cannotJudge = !isReady || judgement !== null;
  return (
    <div class="stack" ref={area}>
      <Shown from={page}>
        {() => (
          <>
            {current && (
              <div class="columns evidence" key={current.uid}>
                <Panel
                  title={joined(bedName(current.bed), !ward && current.ward, titleOf(current))}
                >
                  <Signs alarm={current} />
                  <p class="soft">
                    Was the patient in pain? Skip it if you cannot tell. A verdict counts in the
                    report and in tuning, and changes nothing at the bed. Each look at a picture is
                    logged.
                  </p>
                </Panel>
                <Panel title="The minutes around it">
                  <Around alarm={current} latest={latest()} />
                </Panel>
              </div>
            )}
            {!current && (
              <Finished
                skipped={left}
                onAgain={() => setQueue(advance({ ...queue, skipped: [] }, listed))}
              />
            )}
            <div class="panel verdicts">
              <p role="status">
                <strong>{count}</strong> {warning && <span class="problem">{warning}</span>}
                {!warning && last && (
                  <span class="soft">
                    Last: {bedName(last.alarm.bed)} at {clock(last.alarm.time)},{" "}
                    {VERDICTS[last.verdict].toLowerCase()}
                  </span>
                )}
              </p>
              <div class="row">
                <Button
                  kind="main"
                  disabled={!current || cannotJudge}
                  onPress={() => current && alone(() => give(current, "true_alarm"))}
                >
                  <Check /> True <kbd>T</kbd>
                </Button>
                <Button
                  kind="main"
                  disabled={!current || cannotJudge}
                  onPress={() => current && alone(() => give(current, "false_alarm"))}
                >
                  <X /> False <kbd>F</kbd>
                </Button>
                <Button
                  repeats
                  disabled={!current || !isReady}
                  onPress={() => current && pass(current)}
                >
                  <SkipForward /> Skip <kbd>S</kbd>
                </Button>
                <Button
                  disabled={!last || !isReady}
                  onPress={() => last && alone(() => undo(last.alarm))}
                >
                  <Undo2 /> Undo <kbd>U</kbd>
                </Button>
              </div>
            </div>
          </>
        )}
      </Shown>
    </div>
  );
}

export function ReviewTab({ chosen }: { chosen: Chosen }) {
  const isBlind = chosen.covered.some((ward) => ward.blind);
  return (
    <>
      {isBlind && (
        <p class="soft">Scoring is blind, so the last {BLIND_MINUTES} minutes are left out.</p>
      )}

      <Review key={`${chosen.name}/${isBlind}`} ward={chosen.name} isBlind={isBlind} />
    </>
  );
}
