// The ward at a glance. Each bed keeps its place, whatever happens in it.

import { href } from "../href";
import { live } from "../live/connection";
import { wardsOf } from "../live/store";
import { isAdmin, login } from "../session/session";
import { Message, Tabs } from "../ui/parts";
import { reachOf } from "../words";
import { Tile } from "./Tile";

/** Returns how many columns make this many beds fill a wide screen. */
function columnsFor(beds: number): number {
  const columns = [3, 4, 5, 6].find((count) => beds <= count * (count - 1));
  return columns ?? (beds <= 36 ? 6 : 7);
}

function NoBeds() {
  const credential = login.value?.credential;
  if (live.value.contact !== "live") return <h1 class="unseen">Ward</h1>;
  if (isAdmin.value) {
    return (
      <Message title="There are no beds yet">
        <a class="button main" href={href("setup")}>
          Set up the first bed
        </a>
      </Message>
    );
  }
  return (
    <Message title="This login sees no beds">
      <p>
        It is for: {credential && reachOf(credential)}. No alarm will show here. Ask an admin to
        check its wards.
      </p>
    </Message>
  );
}

export function WardPage({ ward }: { ward: string | null }) {
  const { beds } = live.value;
  if (beds.length === 0) return <NoBeds />;
  const wards = wardsOf(beds);
  const chosen = ward !== null && wards.includes(ward) ? ward : null;
  const shown = beds.filter((bed) => chosen === null || bed.ward === chosen);
  const columns = columnsFor(shown.length);
  const grid = { "--columns": columns, "--rows": Math.ceil(shown.length / columns) };
  const tabs = [
    { text: "All wards", to: href(), isCurrent: chosen === null },
    ...wards.map((text) => ({ text, to: href("ward", text), isCurrent: text === chosen })),
  ];
  return (
    <div class="ward">
      <h1 class="unseen">{chosen ?? "Ward"}</h1>
      {wards.length > 1 && <Tabs label="Wards" tabs={tabs} />}
      <ul class="tiles" style={grid}>
        {shown.map((bed) => (
          <Tile key={bed.bed} bed={bed} showsWard={chosen === null && wards.length > 1} />
        ))}
      </ul>
    </div>
  );
}
