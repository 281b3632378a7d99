// What tuning has changed in a ward, and the way back.

import type { Adjustment } from "../api/types";
import { inZone } from "../time";
import { Confirm } from "../ui/Dialog";
import { Panel, Table } from "../ui/parts";
import { changeOf } from "./tuningWords";

interface Props {
  /** Newest first. */
  adjustments: Adjustment[];
  zone: string;
  undo: (id: number) => Promise<void>;
}

const whatOf = ({ fit, limits }: Adjustment) => (fit ? "The ward's own fit" : changeOf(limits));

export function Adjustments({ adjustments, zone, undo }: Props) {
  const { moment } = inZone(zone);
  const latest = adjustments.find((each) => !each.undone_at);
  return (
    <Panel title="Changes made">
      <Table
        columns={["Time", "By", "Change", "State", "Actions"]}
        empty="Nothing has been applied to this ward."
        rows={adjustments.map((each) => ({
          key: each.id,
          cells: [
            moment(each.time),
            each.by,
            whatOf(each),
            each.undone_at ? `Undone by ${each.undone_by}, ${moment(each.undone_at)}` : "Applied",
            each === latest && (
              <Confirm
                text="Undo"
                title="Undo this change?"
                action="Undo it"
                onConfirm={() => undo(each.id)}
              >
                <p>
                  <strong>{whatOf(each)}</strong>
                </p>
                <p>
                  Every bed gets back what it had before. A limit that an admin has changed since
                  then stays.
                </p>
              </Confirm>
            ),
          ],
        }))}
      />
    </Panel>
  );
}
