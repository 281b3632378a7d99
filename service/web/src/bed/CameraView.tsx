// What a bed's camera sees. Each look is audited, so it is asked for, and soon put away again.

import { Camera } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Bed, Region, Snapshot } from "../api/types";
import { tell } from "../live/connection";
import { isAdmin } from "../session/session";
import { clockWithSeconds, MINUTE } from "../time";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/draft";
import { Panel } from "../ui/parts";
import { say } from "../ui/toast";
import { capitalised } from "../words";
import { between, type Point, placed, WHOLE, withEdge } from "./region";

const SHOWN_MS = 2 * MINUTE;
const EDGES = ["left", "right", "top", "bottom"] as const;
const HEADS: Record<Snapshot["heads"][number]["role"], string> = {
  patient: "Patient",
  in_question: "Same patient?",
  picture: "A picture",
  other: "Not scored",
};

interface PictureProps {
  snapshot: Snapshot;
  region: Region | null;
  onDraw?: (region: Region) => void;
}

function Picture({ snapshot, region, onDraw }: PictureProps) {
  const corner = useRef<Point | null>(null);
  function pointOf(event: PointerEvent): Point {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    return { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
  }
  function begin(event: PointerEvent): void {
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    corner.current = pointOf(event);
  }
  function drag(event: PointerEvent): void {
    const drawn = corner.current && between(corner.current, pointOf(event));
    if (drawn) onDraw?.(drawn);
  }
  const base64 = snapshot.picture.replaceAll("-", "+").replaceAll("_", "/");
  return (
    <div
      class="picture"
      data-draws={Boolean(onDraw)}
      onPointerDown={begin}
      onPointerMove={drag}
      onLostPointerCapture={() => {
        corner.current = null;
      }}
    >
      <img src={`data:image/jpeg;base64,${base64}`} alt="The camera's view" draggable={false} />
      {region && <span class="region" style={placed(region)} />}
      {snapshot.heads.map((head) => (
        <span key={head.left} class="head" data-role={head.role} style={placed(head)}>
          <b>{HEADS[head.role]}</b>
        </span>
      ))}
    </div>
  );
}

function Edges({ region, onChange }: { region: Region; onChange: (region: Region) => void }) {
  return (
    <div class="edges">
      {EDGES.map((edge) => (
        <label key={edge}>
          {capitalised(edge)} edge
          <input
            type="range"
            value={Math.round(100 * region[edge])}
            onInput={(event) =>
              onChange(withEdge(region, edge, event.currentTarget.valueAsNumber / 100))
            }
          />
        </label>
      ))}
    </div>
  );
}

export function CameraView({ bed }: { bed: Bed }) {
  const [taken, setTaken] = useState<{ snapshot: Snapshot; at: number } | null>(null);
  const draft = useDraft(`region ${bed.bed}`, { region: JSON.stringify(bed.region) });
  const region: Region | null = JSON.parse(draft.values.region);
  const draw = (drawn: Region | null) => draft.set("region", JSON.stringify(drawn));
  const path = { bed: bed.bed };
  useEffect(() => {
    const hiding = setTimeout(() => setTaken(null), SHOWN_MS);
    return () => clearTimeout(hiding);
  }, [taken, draft.values.region]);

  async function take(): Promise<void> {
    // An old picture must not pass for the present one if this fails.
    setTaken(null);
    const params = { path, query: { format: "json" as const } };
    const snapshot = await answer(api.GET("/v1/beds/{bed}/snapshot", { params }));
    setTaken({ snapshot: snapshot as Snapshot, at: Date.now() });
  }

  async function save(): Promise<void> {
    const saved = await answer(api.PUT("/v1/beds/{bed}", { params: { path }, body: { region } }));
    tell({ type: "bed saved", bed: saved, at: Date.now() });
    draft.clear();
    say({ text: "The region is saved. The patient's face is looked for again inside it." });
  }

  const advice = taken?.snapshot.advice.map(({ text }) => text) ?? [];
  const button = (
    <Button kind={taken ? "plain" : "main"} onPress={take}>
      <Camera /> Take a snapshot
    </Button>
  );
  return (
    <Panel title="What the camera sees" tools={button}>
      {!taken && (
        <p class="soft">A snapshot helps to aim the camera. It is logged, and never stored.</p>
      )}
      {taken && (
        <div class="aiming">
          <Picture
            snapshot={taken.snapshot}
            region={region}
            onDraw={isAdmin.value ? draw : undefined}
          />
          <div class="stack">
            <p class="soft">Taken at {clockWithSeconds(taken.at)}. It is not live.</p>
            {(advice.length > 0 ? advice : ["The camera is well aimed."]).map((text) => (
              <p key={text} class="notice" data-tone={advice.length > 0 ? "technical" : undefined}>
                {text}
              </p>
            ))}
            {isAdmin.value && (
              <>
                <h3>Region</h3>
                <p class="soft">
                  Faces outside it are ignored. Drag over the picture, or move the edges.
                </p>
                <Edges region={region ?? WHOLE} onChange={draw} />
                {draft.overtaken.length > 0 && (
                  <p class="problem">Someone else has changed the region meanwhile.</p>
                )}
                <div class="row">
                  <Button kind="main" disabled={draft.changed.length === 0} onPress={save}>
                    Save the region
                  </Button>
                  <Button onPress={() => draw(null)}>Use the whole picture</Button>
                </div>
              </>
            )}
          </div>
        </div>
      )}
    </Panel>
  );
}
