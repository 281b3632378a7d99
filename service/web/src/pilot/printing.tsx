// Prints a page, with what it is and when it was printed at the foot of each sheet.

import { Printer } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { inZone } from "../time";
import { Button } from "../ui/Button";

export function PrintButton({ disabled }: { disabled: boolean }) {
  return (
    <Button disabled={disabled} onPress={() => print()}>
      <Printer /> Print
    </Button>
  );
}

/** The time stands in the text too, as not every browser prints a page's own foot. */
export function Printed({ title, zone }: { title: string; zone: string }) {
  const line = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    const { style } = document.documentElement;
    // The browser lays out the paper before Preact would render, so this writes directly.
    function stamp(): void {
      const printed = `Printed ${inZone(zone).moment(serverNow(live.peek()))}`;
      line.current?.replaceChildren(printed);
      style.setProperty("--foot", JSON.stringify(`${title} · ${printed}`));
    }
    addEventListener("beforeprint", stamp);
    return () => {
      removeEventListener("beforeprint", stamp);
      style.removeProperty("--foot");
    };
  }, [title, zone]);
  return <p class="on-paper" ref={line} />;
}
