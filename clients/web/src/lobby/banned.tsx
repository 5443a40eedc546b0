// What a banned player sees in place of every screen, so that nothing goes on calling the server.

import { explain } from "../ui/explain";

export function Banned({ refusal }: { refusal: Error }) {
  return (
    <section class="card narrow stack">
      <h1>You are banned</h1>
      <p role="alert">{explain(refusal)}</p>
      <button type="button" onClick={() => location.reload()}>
        Check again
      </button>
    </section>
  );
}
