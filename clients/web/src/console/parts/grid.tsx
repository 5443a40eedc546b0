// A table of records. On a narrow screen, each row becomes a block of labelled lines.

import type { ComponentChildren } from "preact";

interface GridProps<T> {
  label: string;
  rows: T[] | undefined;
  /** By heading. A column of buttons has an empty one. */
  columns: Record<string, (row: T) => ComponentChildren>;
  /** Needed where rows have buttons. */
  keyOf?: (row: T) => string;
  /** Keeps a table of a few short columns as it is on any screen. */
  compact?: boolean;
}

export function Grid<T>({ label, rows, columns, keyOf, compact }: GridProps<T>) {
  if (!rows?.length) return null;
  return (
    <table class={compact ? "records compact" : "records folding"} aria-label={label}>
      <thead>
        <tr>
          {Object.keys(columns).map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={keyOf?.(row) ?? index}>
            {Object.entries(columns).map(([heading, cell]) => (
              <td key={heading} data-heading={heading}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
