import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { useState, type ReactNode } from "react";

interface DialogProps {
  readonly title: string;
  readonly bare?: boolean;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** `bare` leaves the heading and the padding to the content. */
export function Dialog({ title, bare, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(document.activeElement);
  const refocus = (event: Event): void => {
    event.preventDefault();
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  };
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          className={bare ? "dialog" : "dialog pad stack"}
          aria-describedby={undefined}
          onCloseAutoFocus={refocus}
        >
          <div className={bare ? "hidden" : "row"}>
            <Radix.Title className="grow">{title}</Radix.Title>
            {!bare && (
              <Radix.Close className="button quiet icon" aria-label="Close">
                <X size={15} aria-hidden />
              </Radix.Close>
            )}
          </div>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
