import * as Menu from "@radix-ui/react-dropdown-menu";
import type { ParamsOf } from "@rolegraph/questions";
import { type Table, type TableName, tableOf, toCsv, toMarkdown } from "@rolegraph/reports";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { type AnswerSource, useSource } from "../data/source.ts";
import { askSource } from "../data/use-answer.ts";
import { download } from "../ui/download.ts";

export const ALL_ROWS = 999_999_999;

/** Without it, Excel does not read a file as UTF-8. */
const BYTE_ORDER_MARK = "\uFEFF";

export interface Format {
  readonly title: string;
  readonly extension: string;
  make(): BlobPart | Promise<BlobPart>;
}

export function tableFormats(noun: string, table: () => Table | Promise<Table>): Format[] {
  return [
    { title: `${noun} as CSV`, extension: "csv", make: async () => BYTE_ORDER_MARK + toCsv(await table()) },
    { title: `${noun} as Markdown`, extension: "md", make: async () => toMarkdown(await table()) },
  ];
}

/** Every row of a table, not only those that have been scrolled to. */
export function useTableFormats<Name extends TableName>(
  question: Name,
  params: ParamsOf<Name>,
  noun = "Table",
  other?: AnswerSource,
): Format[] {
  const shown = useSource();
  return tableFormats(noun, async () =>
    tableOf(question, await askSource(other ?? shown, question, { ...params, limit: ALL_ROWS })),
  );
}

export function ExportMenu({ name, formats }: { name: string; formats: readonly Format[] }): ReactNode {
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (format: Format) => download(`${name}.${format.extension}`, await format.make()),
  });
  return (
    <Menu.Root modal={false}>
      {error && (
        <span className="badge error" role="alert">
          {error.message}
        </span>
      )}
      <Menu.Trigger className="button icon" aria-label="Export" title="Export" aria-busy={isPending}>
        <Download size={14} aria-hidden />
      </Menu.Trigger>
      <Menu.Content className="popup" align="end" sideOffset={6}>
        {formats.map((format) => (
          <Menu.Item key={format.title} className="option" onSelect={() => mutate(format)}>
            {format.title}
          </Menu.Item>
        ))}
      </Menu.Content>
    </Menu.Root>
  );
}

export function TableExport<Name extends TableName>({
  question,
  params,
  source,
}: {
  question: Name;
  params: ParamsOf<Name>;
  source?: AnswerSource;
}): ReactNode {
  return <ExportMenu name={question} formats={useTableFormats(question, params, "Table", source)} />;
}
