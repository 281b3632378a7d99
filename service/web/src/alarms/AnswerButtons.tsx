// Acknowledges or silences one alarm.

import { BellOff, Check } from "lucide-preact";
import { api } from "../api/client";
import type { Alarm } from "../api/types";
import { href } from "../href";
import { live } from "../live/connection";
import { isWaiting, silenceOnOffer } from "../live/priority";
import { serverNow } from "../live/store";
import { isNurse } from "../session/session";
import { duration } from "../time";
import { Button } from "../ui/Button";
import { say } from "../ui/toast";
import { bedName, titleOf } from "../words";

/** An alarm that is not stored has no page of its own yet. */
export const alarmLink = (alarm: Alarm) =>
  alarm.id === null ? href("bed", alarm.bed) : href("alarm", alarm.id);

export const about = (alarm: Alarm) => ({ params: { path: { id: alarm.uid } } });

async function acknowledge(alarm: Alarm): Promise<void> {
  await api.POST("/v1/alarms/{id}/acknowledge", about(alarm));
  const text = `${bedName(alarm.bed)}: ${titleOf(alarm).toLowerCase()} is acknowledged.`;
  const hasForm = alarm.kind === "pain" && alarm.id !== null;
  say({ text, link: hasForm ? { text: "Add what you found", to: alarmLink(alarm) } : undefined });
}

interface Props {
  alarm: Alarm;
  /** False while these buttons have only just come to their place. */
  isSettled: boolean;
}

export function AnswerButtons({ alarm, isSettled }: Props) {
  if (!isNurse.value || !isWaiting(alarm) || live.value.contact !== "live") return null;
  if (alarm.shadow) return null;
  const silence = `Silence ${duration(silenceOnOffer(alarm, serverNow(live.value)))}`;
  const which = `${titleOf(alarm).toLowerCase()} in ${bedName(alarm.bed)}`;
  return (
    <div class="answers">
      <Button
        label={`${silence}: ${which}`}
        disabled={!isSettled}
        onPress={() => api.POST("/v1/alarms/{id}/silence", about(alarm))}
      >
        <BellOff />
        <span>{silence}</span>
      </Button>
      <Button
        kind="main"
        label={`Acknowledge ${which}`}
        disabled={!isSettled}
        onPress={() => acknowledge(alarm)}
      >
        <Check />
        <span>Acknowledge</span>
      </Button>
    </div>
  );
}
