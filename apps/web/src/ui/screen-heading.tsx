import type { PropsWithChildren, ReactNode } from "react";

export function ScreenHeading({
  title,
  about,
  children,
}: PropsWithChildren<{ title: string; about?: string }>): ReactNode {
  return (
    <header className="heading">
      <div className="row wrap">
        <h1>{title}</h1>
        <span className="grow" />
        {children}
      </div>
      {about && <p className="muted">{about}</p>}
    </header>
  );
}
