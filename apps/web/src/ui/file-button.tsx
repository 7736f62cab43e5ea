import type { LucideIcon } from "lucide-react";
import type { ReactNode, SyntheticEvent } from "react";

interface Props {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly title?: string;
  readonly folder?: boolean;
  readonly onChoose: (files: File[]) => void;
}

export function FileButton({ icon: Icon, label, title, folder, onChoose }: Props): ReactNode {
  const onChange = ({ currentTarget }: SyntheticEvent<HTMLInputElement>): void => {
    if (currentTarget.files?.length) onChoose([...currentTarget.files]);
    currentTarget.value = "";
  };
  return (
    <label className="button" title={title}>
      <Icon size={14} aria-hidden /> {label}
      <input className="hidden" type="file" multiple {...(folder && { webkitdirectory: "" })} onChange={onChange} />
    </label>
  );
}
