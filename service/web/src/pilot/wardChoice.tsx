// The ward that a page is about. The choice follows from page to page, and outlasts a reload.

import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Ward } from "../api/types";
import { href } from "../href";
import { live } from "../live/connection";
import { browserZone } from "../time";
import type { Choices } from "../ui/Form";
import { type Loaded, useLoaded } from "../ui/loaded";
import { Picker } from "../ui/Picker";
import { Panel } from "../ui/parts";
import { naturally } from "../words";

const REFRESH_MS = 5000;
const KEY = "chosen ward";
const ALL_BEDS = ["", "All beds"] as const;

const isConnecting = computed(() => live.value.contact === "connecting");
const hasBedWithoutWard = computed(() => live.value.beds.some((bed) => bed.ward === null));

export interface Chosen {
  /** Empty for all beds, and then `ward` is null. */
  name: string;
  ward: Ward | null;
  /** The wards that the choice takes in. */
  covered: Ward[];
  /** The zone in which the server counts its days. */
  zone: string;
  choices: Choices;
  choose: (name: string) => void;
}

export const placeOf = (ward: string | null) => (ward ? `Ward ${ward}` : ALL_BEDS[1]);

function zoneOf(wards: Ward[]): string {
  const zones = [...new Set(wards.map((ward) => ward.time_zone))];
  return (zones.length === 1 && zones[0]) || browserZone();
}

export function useWardChoice(reach: "one ward" | "or all beds"): Loaded<Chosen> {
  const loaded = useLoaded(() => answer(api.GET("/v1/wards")), "wards", REFRESH_MS);
  const [wanted, setWanted] = useState(() => sessionStorage.getItem(KEY));
  if (!loaded.value || isConnecting.value) return { ...loaded, value: null };

  const wards = loaded.value.items.toSorted((a, b) => naturally(a.ward, b.ward));
  const choices: Choices = wards.map(({ ward }) => [ward, ward]);
  if (reach === "or all beds" && hasBedWithoutWard.value) choices.unshift(ALL_BEDS);
  else if (reach === "or all beds" && wards.length !== 1) choices.push(ALL_BEDS);
  const [name = ""] = choices.find(([each]) => each === wanted) ?? choices[0] ?? [];
  const ward = wards.find((each) => each.ward === name) ?? null;
  const covered = ward ? [ward] : wards;
  function choose(chosen: string): void {
    sessionStorage.setItem(KEY, chosen);
    setWanted(chosen);
  }
  return { ...loaded, value: { name, ward, covered, zone: zoneOf(covered), choices, choose } };
}

export function WardPicker({ chosen }: { chosen: Chosen }) {
  return (
    <Picker label="Ward" choices={chosen.choices} value={chosen.name} onChange={chosen.choose} />
  );
}

export function NeedsWard({ children }: { children: ComponentChildren }) {
  return (
    <Panel title="Beds need a ward first">
      <p>
        {children} Give your beds one in <a href={href("setup")}>Set-up, under Beds</a>.
      </p>
    </Panel>
  );
}
