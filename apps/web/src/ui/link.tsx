import { formatAddress, PAYLOADS, type Address } from "@rolegraph/questions";
import { memoize } from "@rolegraph/rbac";
import type { ComponentProps, MouseEvent, ReactNode, SyntheticEvent } from "react";
import { currentAddress, navigate, resolve, useAddress, type Destination } from "../app/address.ts";
import { cleared } from "../app/targets.ts";

/** A link's data is repeated in every link of the page only while it is this short. */
const MAX_INLINE_DATA = 4000;

const isHeavy = memoize(({ params }: Address) => [...params.values()].some((value) => value.length > MAX_INLINE_DATA));

interface Props extends Omit<ComponentProps<"a">, "href"> {
  readonly to: Destination;
  readonly current?: boolean;
  /** The page has hundreds like it, so its address is worked out only when it is pointed at or focused. */
  readonly oneOfMany?: boolean;
}

export function Link({ to, current, oneOfMany, onClick, ...rest }: Props): ReactNode {
  const address = useAddress();
  const heavy = isHeavy(address);
  const href = oneOfMany
    ? `#/${address.screen}`
    : formatAddress(resolve(address, heavy ? { ...to, params: { ...to.params, ...cleared(PAYLOADS) } } : to));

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

export interface Choice {
  readonly label: ReactNode;
  readonly value: string | undefined;
}

/** A choice between views that is kept in one parameter of the address. */
export function Segments({
  label,
  param,
  choices,
}: {
  label: string;
  param: string;
  choices: readonly Choice[];
}): ReactNode {
  const chosen = useAddress().params.get(param) ?? undefined;
  return (
    <div className="segments" role="group" aria-label={label}>
      {choices.map((choice) => (
        <Link key={choice.value ?? ""} to={{ params: { [param]: choice.value } }} current={choice.value === chosen}>
          {choice.label}
        </Link>
      ))}
    </div>
  );
}
