// Asks for a first and a last day. The report and the tuning share the days last asked for.

import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { dateIn } from "../time";
import { useDraft } from "../ui/draft";
import { Form, Input } from "../ui/Form";
import { type Days, daysIn, lastWeek } from "./days";

const KEY = "chosen days";

export function chosenDays(zone: string): Days {
  const kept = sessionStorage.getItem(KEY);
  return kept ? JSON.parse(kept) : lastWeek(zone, serverNow(live.peek()));
}

interface Props {
  zone: string;
  action: string;
  onSubmit: (days: Days) => Promise<unknown>;
}

export function DaysForm({ zone, action, onSubmit }: Props) {
  const draft = useDraft(null, chosenDays(zone));
  async function submit(typed: Days): Promise<void> {
    const days = daysIn(typed, dateIn(zone, serverNow(live.peek())));
    sessionStorage.setItem(KEY, JSON.stringify(days));
    await onSubmit(days);
  }
  return (
    <Form draft={draft} action={action} onSubmit={submit}>
      <Input type="date" name="since" label="From" />
      <Input type="date" name="until" label="To" />
    </Form>
  );
}
