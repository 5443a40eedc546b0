// A match's board, seats and story, at the step that the address names or else at the last.

import { useEffect, useState } from "preact/hooks";
import { Story } from "../../table/frame";
import { linesUpTo, Playback } from "../../table/playback";
import { Seats } from "../../table/seats";
import { Time } from "../parts/time";
import { param, playerAddress, route, setParam } from "../route";
import type { History } from "./history";

/** Browsers refuse to change the address as often as a slider moves. */
const ADDRESS_DELAY_MS = 350;

export function Steps({ match, frames, started }: History) {
  const addressed = param("step");
  // Empty stands for the last step, wherever a refresh moves that.
  const [step, setStep] = useState(addressed);
  useEffect(() => setStep(addressed), [addressed]);
  useEffect(() => {
    if (step === addressed) return;
    const { path } = route.peek();
    const timer = setTimeout(() => route.peek().path === path && setParam("step", step), ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [step]);

  const end = frames.length - 1;
  const at = /^\d+$/.test(step) && started ? Math.min(Number(step), end) : end;
  const frame = frames[at];
  const caption = (
    <>
      Step {at} of {end} · <Time time={frame?.event.time} />
    </>
  );
  return (
    <div class={started ? "table" : "table boardless"}>
      {started && (
        <Playback frames={frames} at={at} onStep={(to) => setStep(to === end ? "" : String(to))} caption={caption} />
      )}
      <Seats match={frame && at < end ? frame.match : match} linkTo={playerAddress} />
      <aside class="side">
        <Story lines={linesUpTo(frames, at)} />
      </aside>
    </div>
  );
}
