// The face that raised an alarm. Each look is audited, so it is fetched only when asked for.

import { ScanFace } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { answer, api } from "../api/client";
import { hasStatus, Problem } from "../api/problems";
import { Button } from "../ui/Button";

export function Face({ id }: { id: number }) {
  const [source, setSource] = useState<string | null>(null);
  useEffect(() => () => URL.revokeObjectURL(source ?? ""), [source]);

  async function show(): Promise<void> {
    const asked = api.GET("/v1/alarms/{id}/frame", { params: { path: { id } }, parseAs: "blob" });
    try {
      setSource(URL.createObjectURL(await answer(asked)));
    } catch (failure) {
      const isGone = hasStatus(failure, 404);
      throw isGone ? new Problem("This alarm has no picture, or it has expired.") : failure;
    }
  }

  if (source) return <img class="face" src={source} alt="The face that raised the alarm" />;
  return (
    <div class="face">
      <ScanFace />
      <Button onPress={show}>Show the face</Button>
      <small class="soft">Each look is logged.</small>
    </div>
  );
}
