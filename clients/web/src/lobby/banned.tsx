// What a banned player sees in place of every screen, so that nothing goes on calling the server.

export function Banned({ explanation }: { explanation: string }) {
  return (
    <section class="card narrow stack">
      <h1>You are banned</h1>
      <p role="alert">{explanation}</p>
      <button type="button" onClick={() => location.reload()}>
        Check again
      </button>
    </section>
  );
}
