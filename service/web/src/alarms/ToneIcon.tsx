// Each colour has its own shape too.

import {
  Activity,
  BellRing,
  CircleHelp,
  CirclePause,
  Eye,
  EyeOff,
  LockKeyhole,
  type LucideIcon,
  Wrench,
} from "lucide-preact";
import type { Tone } from "../live/look";

const ICONS: Record<Tone, LucideIcon> = {
  "pain-medium": BellRing,
  "pain-low": BellRing,
  technical: Wrench,
  "pain-seen": Activity,
  question: CircleHelp,
  calm: Eye,
  hidden: LockKeyhole,
  unseen: EyeOff,
  off: CirclePause,
};

export function ToneIcon({ tone }: { tone: Tone }) {
  const Icon = ICONS[tone];
  return <Icon class="beacon" />;
}
