// Which beds will not alarm, in words.

import type { Bed } from "../api/types";
import { bedNames } from "../words";
import { wardsOf } from "./store";

export const isInShadow = (bed: Bed) => bed.mode === "shadow";

/** Says which beds are in shadow mode, by ward where that is all of them, or null if none is. */
export function shadowWords(beds: Bed[]): string | null {
  const silent = beds.filter(isInShadow);
  if (silent.length === 0) return null;
  if (silent.length === beds.length) return "no bed on this screen will alarm";
  const wards = wardsOf(silent).filter((ward) =>
    beds.every((bed) => bed.ward !== ward || isInShadow(bed)),
  );
  const others = silent.filter((bed) => !wards.includes(bed.ward ?? ""));
  const parts = wards.map((ward) => `the beds of ${ward}`);
  if (others.length > 0) parts.push(bedNames(others));
  return `${parts.join(" and ")} will not alarm`;
}
