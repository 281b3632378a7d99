// A bedside score in two taps, from any page: a button, and the one dialog that it opens.

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { answer, api } from "../api/client";
import { asProblem, type Problem } from "../api/problems";
import type { Bed, Scale, Stay } from "../api/types";
import { live } from "../live/connection";
import { stayIn } from "../live/look";
import { Button, isSecondClick } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { say } from "../ui/toast";
import { bedName, patientName } from "../words";
import { confirmationOf, numbersOf, SCALES } from "./charting";
import { EarlierTime, timeIn } from "./EarlierTime";
import { entriesMade, forStay } from "./requests";

// For this long the second half of a double tap may come, which must hit neither a number that
// has just appeared nor what was under the dialog.
const DOUBLE_TAP_MS = 400;

interface Opened {
  stay: Stay;
  scale: Scale;
}

const scoring = signal<Opened | null>(null);

function close(): void {
  scoring.value = null;
}

const doubleTapTime = () => new Promise((resolve) => setTimeout(resolve, DOUBLE_TAP_MS));

interface ButtonProps {
  bed: Bed;
  kind?: "main" | "plain";
  children: ComponentChildren;
}

export function ScoreButton({ bed, kind, children }: ButtonProps) {
  const stay = stayIn(bed);
  if (!stay) return null;
  const open = () => {
    scoring.value = { stay, scale: bed.scale };
  };
  return (
    <Button kind={kind} label={`Score ${bedName(bed.bed)}`} onPress={open}>
      {children}
    </Button>
  );
}

function Scales({ chosen, onChoose }: { chosen: Scale; onChoose: (scale: Scale) => void }) {
  return (
    <fieldset class="segments">
      <legend class="unseen">Scale</legend>
      {(Object.keys(SCALES) as Scale[]).map((scale) => (
        <button
          key={scale}
          type="button"
          aria-pressed={scale === chosen}
          onClick={() => onChoose(scale)}
        >
          {scale}
        </button>
      ))}
    </fieldset>
  );
}

function ScorePad({ opened }: { opened: Opened }) {
  const [scale, setScale] = useState(opened.scale);
  const [isReady, setReady] = useState(false);
  const [sent, setSent] = useState<number | null>(null);
  const [problem, setProblem] = useState<Problem | null>(null);
  const isSending = useRef(false);
  const note = useRef<HTMLTextAreaElement>(null);
  const time = useRef<HTMLInputElement>(null);
  const noteId = useId();
  useEffect(() => void doubleTapTime().then(() => setReady(true)), []);

  // The score is for the patient that the dialog was opened for, wherever that one is now.
  const bed = live.value.beds.find((each) => stayIn(each)?.id === opened.stay.id);
  const stay = bed?.stay ?? opened.stay;

  async function save(score: number): Promise<void> {
    const body = { scale, score, note: note.current?.value.trim() || null, time: timeIn(time) };
    const saving = answer(api.POST("/v1/beds/{bed}/assessments", { ...forStay(stay), body }));
    const [entry] = await Promise.all([saving, doubleTapTime()]);
    entriesMade.value++;
    say({ text: confirmationOf(entry, stay.bed, patientName(stay)) });
    if (scoring.peek() === opened) close();
  }

  async function press(event: MouseEvent, score: number): Promise<void> {
    if (!isReady || isSending.current || isSecondClick(event)) return;
    isSending.current = true;
    setSent(score);
    setProblem(null);
    try {
      await save(score);
    } catch (failure) {
      const found = asProblem(failure);
      setProblem(found);
      if (found.field === "time") time.current?.closest("details")?.toggleAttribute("open", true);
      if (scoring.peek() !== opened) {
        const text = `${scale} ${score} for ${bedName(stay.bed)} is not saved. ${found.message}`;
        say({ text, isProblem: true });
      }
    }
    isSending.current = false;
    setSent(null);
  }

  const unbrokenBedName = bedName(stay.bed).replace(" ", "\u00a0");
  return (
    <Dialog title={`Score for ${patientName(stay)} in ${unbrokenBedName}`} onClose={close}>
      {/* It takes the focus, so that a held Enter chooses nothing. */}
      <div class="stack scoring" tabIndex={-1} autofocus>
        {!bed && (
          <p class="problem" role="alert">
            {patientName(stay)} has left this bed. A score entered here goes to that patient, and
            not to the next one.
          </p>
        )}
        <Scales chosen={scale} onChoose={setScale} />
        <fieldset class="field">
          <legend class="soft">{SCALES[scale].use}. A tap saves it.</legend>
          <div class="pad">
            {numbersOf(scale).map((score) => (
              <button
                key={score}
                type="button"
                aria-disabled={!isReady || sent !== null}
                data-sent={score === sent}
                onClick={(event) => press(event, score)}
              >
                {score}
              </button>
            ))}
          </div>
        </fieldset>
        {problem && (
          <p class="problem" role="alert">
            Not saved. {problem.message}
          </p>
        )}
        <details>
          <summary>Add a note or an earlier time first</summary>
          <div class="stack">
            <div class="field">
              <label for={noteId}>Note</label>
              <textarea ref={note} id={noteId} rows={2} maxLength={2000} />
            </div>
            <EarlierTime field={time} />
          </div>
        </details>
        <div class="foot">
          <p class="soft">
            After a slip, score again on the same scale within 2 min. Reports use the later score.
          </p>
          <Button onPress={close}>Cancel</Button>
        </div>
      </div>
    </Dialog>
  );
}

/** It is shown outside the page, so that a tile or a notice that goes away does not close it. */
export function ScoreDialog() {
  useEffect(() => close, []);
  const opened = scoring.value;
  return opened && <ScorePad key={opened.stay.id} opened={opened} />;
}
