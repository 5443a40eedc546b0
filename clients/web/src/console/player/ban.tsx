// Giving a ban, showing it, and lifting it.

import { useState } from "preact/hooks";
import { Action } from "../../ui/action";
import { FormDialog } from "../../ui/dialog";
import { Field, Select } from "../../ui/fields";
import { tell } from "../../ui/toast";
import { roughly } from "../../ui/words";
import { admin } from "../admin";
import { Text } from "../parts/text";
import { Time } from "../parts/time";
import type { Ban } from "parlor-client/admin";
import type { Change, PlayerDialogProps } from "./dialog";

const [HOUR, DAY] = [3600, 86_400];
const FOR_GOOD = 0;
const DURATIONS = [HOUR, DAY, 3 * DAY, 7 * DAY, 30 * DAY, 90 * DAY, 365 * DAY, FOR_GOOD].map(
  (seconds) => [seconds, seconds === FOR_GOOD ? "For good" : roughly(seconds)] as const,
);

export function BanDialog({ player, change, onClose }: Omit<PlayerDialogProps, "kind">) {
  const [seconds, setSeconds] = useState(DAY);
  const duration = seconds === FOR_GOOD ? undefined : { seconds: BigInt(seconds) };
  const ban = (reason: string) => change(admin.banPlayer({ playerId: player.id, reason, duration }));
  return (
    <FormDialog
      title="Ban this player?"
      verb="Ban"
      danger
      submit={(field) => ban(field("reason").trim())}
      onClose={onClose}
    >
      <p>
        <b>
          <Text text={player.displayName} />
        </b>{" "}
        is shut out at once, and leaves every match that is not over. Lifting the ban does not bring those back.
      </p>
      <Field label="Reason, which only staff see">
        <input name="reason" dir="auto" required autocomplete="off" />
      </Field>
      <Select label="How long, from now" choices={DURATIONS} value={seconds} onChange={setSeconds} />
    </FormDialog>
  );
}

export function BanNote({ ban, playerId, change }: { ban: Ban; playerId: string; change: Change }) {
  const lift = () => change(admin.unbanPlayer({ playerId })).then(() => tell("The ban is lifted."));
  return (
    <section class="note bad title" aria-label="Ban">
      <p>
        <b>
          Banned{" "}
          {ban.expireTime ? (
            <>
              until <Time time={ban.expireTime} />
            </>
          ) : (
            "for good"
          )}
          .
        </b>{" "}
        <Text text={ban.reason} />
        <small>
          Since <Time time={ban.createTime} />
        </small>
      </p>
      <Action run={lift}>Lift the ban</Action>
    </section>
  );
}
