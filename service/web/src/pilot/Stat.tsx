// One headline figure, with its interval and a sentence that explains it.

interface Props {
  name: string;
  figure: string;
  more?: string | null;
  meaning: string;
}

/** It belongs in a `dl` of the class "stats". */
export function Stat({ name, figure, more, meaning }: Props) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <strong>{figure}</strong>
        {more && <span>{more}</span>}
        <p class="soft">{meaning}</p>
      </dd>
    </div>
  );
}
