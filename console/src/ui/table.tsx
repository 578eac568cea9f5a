import type { ReactNode } from "react";
import { useFirst } from "./lists.js";
import { Scroller } from "./page.js";

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** `figure` aligns to the right, `prose` wraps, and `minor` is left out on a phone. */
  kind?: "figure" | "prose" | "minor" | "figure minor" | "prose minor";
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: readonly Column<NoInfer<Row>>[];
  keyOf(row: Row): string | number;
  pageSize?: number;
}

export function Table<Row>({ rows, columns, keyOf, pageSize = 50 }: TableProps<Row>): ReactNode {
  const { shown, more } = useFirst(rows, pageSize);
  return (
    <>
      <Scroller>
        <table>
          <thead>
            <tr>
              {columns.map(({ title, kind }) => (
                <th key={title} scope="col" className={kind}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr key={keyOf(row)}>
                {columns.map(({ title, kind, cell }) => (
                  <td key={title} className={kind}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {more}
    </>
  );
}
