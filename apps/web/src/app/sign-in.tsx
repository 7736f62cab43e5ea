import { isLocalLink } from "@rolegraph/links";
import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState, type ReactNode } from "react";
import { signIn } from "../data/sign-in.ts";
import { ErrorNotice } from "../ui/states.tsx";
import { BarePage } from "./top-bar.tsx";

/** The address stays as it is, so a link opens once its reader has signed in. */
export function SignIn({ onDone }: { onDone: () => void }): ReactNode {
  const [token, setToken] = useState("");
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => signIn(token.trim()),
    onSuccess: onDone,
  });
  return (
    <BarePage>
      <form
        className="state"
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <KeyRound size={20} aria-hidden />
        <h1>Sign in</h1>
        <p>
          {isLocalLink(window.location.href)
            ? "Open the address that rolegraph printed, or give this server's token."
            : "This server asks for the token that whoever runs it has set."}
        </p>
        <div className="row">
          <input
            className="input"
            type="password"
            aria-label="Token"
            placeholder="Token"
            size={32}
            autoFocus
            autoComplete="current-password"
            value={token}
            onChange={({ target }) => setToken(target.value)}
          />
          <button className="button primary" disabled={isPending}>
            Sign in
          </button>
        </div>
        <div role="alert">
          <ErrorNotice error={error} />
        </div>
      </form>
    </BarePage>
  );
}
