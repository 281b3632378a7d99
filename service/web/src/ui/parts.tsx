// The plain parts that pages are made of.

import type { ComponentChildren } from "preact";

interface PanelProps {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, tools, children }: PanelProps) {
  return (
    <section class="panel">
      <div class="split">
        <h2>{title}</h2>
        {tools && <div class="row">{tools}</div>}
      </div>
      {children}
    </section>
  );
}

interface TableProps {
  columns: string[];
  rows: { key: string | number; cells: ComponentChildren[] }[];
  empty: string;
}

/** On a phone each row becomes a card. A column named "Actions" has no visible heading. */
export function Table({ columns, rows, empty }: TableProps) {
  if (rows.length === 0) return <p class="soft">{empty}</p>;
  return (
    <table>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column} scope="col">
              <span class={column === "Actions" ? "unseen" : ""}>{column}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, cells }) => (
          <tr key={key}>
            {columns.map((column, index) => (
              <td key={column} data-column={column}>
                {cells[index] && <div>{cells[index]}</div>}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export interface Tab {
  text: string;
  to: string;
  isCurrent: boolean;
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ text, to, isCurrent }) => (
        <a key={to} href={to} aria-current={isCurrent ? "page" : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}

/** Lists the facts that have a value. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Badge({ tone, children }: { tone: string; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** A whole page that has only one thing to say. */
export function Message({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="page">
      <div class="panel message">
        <h1>{title}</h1>
        {children}
      </div>
    </div>
  );
}

export function Vas({ value }: { value?: number | null }) {
  if (typeof value !== "number") return null;
  return (
    <span class="vas">
      <small>VAS</small> {value.toFixed(1)}
    </span>
  );
}
