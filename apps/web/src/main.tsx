import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "./routing/page.ts";
import "./ui/theme.css";
import "./ui/primitives.css";
import { App } from "./app/app.tsx";
import { LinkGate } from "./app/link-gate.tsx";
import { resumeSession } from "./data/sign-in.ts";

// An answer is keyed by the revision that it came from, so it never goes stale. The worker needs no network.
const client = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, gcTime: 30_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

// Loading the font only when a table needs the font would lay the table out twice.
document.fonts.load('12px "JetBrains Mono"').catch(() => undefined);

const root = document.getElementById("root");
void resumeSession().then(() => {
  if (!root) return;
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={client}>
        <LinkGate>
          <App />
        </LinkGate>
      </QueryClientProvider>
    </StrictMode>,
  );
});
