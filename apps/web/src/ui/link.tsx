import { ChevronDown, ChevronRight } from "lucide-react";
import { type Address, formatAddress, type ParamName, PAYLOADS, type ViewParams } from "@rolegraph/links";
import { memoize } from "@rolegraph/rbac";
import type { ComponentProps, MouseEvent, ReactNode, SyntheticEvent } from "react";
import {
  currentAddress,
  type Destination,
  navigate,
  type ParamChanges,
  resolve,
  useAddress,
  useParam,
} from "../routing/address.ts";
import { cleared, withParams } from "../routing/destinations.ts";

/** A link's data is repeated in every link of the page only while it is this short. */
const MAX_INLINE_DATA = 4000;

const isHeavy = memoize(({ params }: Address) => [...params.values()].some((value) => value.length > MAX_INLINE_DATA));

interface Props extends Omit<ComponentProps<"a">, "href"> {
  readonly to: Destination;
  readonly current?: boolean;
  /** The page has hundreds of such links, so the address is worked out only on hover or focus. */
  readonly oneOfMany?: boolean;
}

export function Link({ to, current, oneOfMany, onClick, ...rest }: Props): ReactNode {
  const address = useAddress();
  const heavy = isHeavy(address);
  const href = oneOfMany
    ? `#/${address.screen}`
    : formatAddress(resolve(address, heavy ? withParams(to, cleared(PAYLOADS)) : to));

  const completeHref = ({ currentTarget }: SyntheticEvent<HTMLAnchorElement>): void => {
    if (heavy || oneOfMany) currentTarget.href = formatAddress(resolve(currentAddress(), to));
  };
  const follow = (event: MouseEvent<HTMLAnchorElement>): void => {
    onClick?.(event);
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(to);
  };
  return (
    <a
      href={href}
      aria-current={current ? "true" : undefined}
      onClick={follow}
      onPointerEnter={completeHref}
      onPointerDown={completeHref}
      onFocus={completeHref}
      {...rest}
    />
  );
}

export function TextLink(props: Props): ReactNode {
  return <Link className="link" {...props} />;
}

export function ButtonLink(props: Props): ReactNode {
  return <Link className="button" {...props} />;
}

interface SegmentsProps<Name extends ParamName<string | undefined>> {
  readonly label: string;
  readonly param: Name;
  /** What else a choice changes. */
  readonly clears?: ParamChanges;
  readonly choices: readonly { readonly label: string; readonly icon?: ReactNode; readonly value: ViewParams[Name] }[];
}

/** A choice between views that is kept in one parameter of the address. */
export function Segments<Name extends ParamName<string | undefined>>({
  label,
  param,
  clears,
  choices,
}: SegmentsProps<Name>): ReactNode {
  const chosen = useParam(param);
  return (
    <div className="segments" role="group" aria-label={label}>
      {choices.map((choice) => (
        <Link
          key={String(choice.value)}
          to={{ params: { ...clears, [param]: choice.value } }}
          current={choice.value === chosen}
        >
          {choice.icon} {choice.label}
        </Link>
      ))}
    </div>
  );
}

/** Opens and closes the proof of the row with this `id`. */
export function WhyLink({ id, open, ...rest }: { id: string; open: boolean } & Omit<Props, "to">): ReactNode {
  return (
    <Link className="button quiet" to={{ params: { open: open ? undefined : id } }} aria-expanded={open} {...rest}>
      Why {open ? <ChevronDown size={14} aria-hidden /> : <ChevronRight size={14} aria-hidden />}
    </Link>
  );
}
