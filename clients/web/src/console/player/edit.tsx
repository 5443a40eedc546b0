// Changing a player's name or password.

import { FormDialog } from "../../ui/dialog";
import { Field } from "../../ui/fields";
import { tell } from "../../ui/toast";
import { admin } from "../admin";
import { Text } from "../parts/text";
import { PlayerKind } from "parlor-client/admin";
import type { PlayerDialogProps } from "./dialog";

export function NameDialog({ player, kind, change, onClose }: PlayerDialogProps) {
  const external = kind === PlayerKind.EXTERNAL;
  const rename = (displayName: string) => change(admin.editPlayer({ playerId: player.id, displayName }));
  return (
    <FormDialog title="Edit the name" verb="Save" submit={(field) => rename(field("name").trim())} onClose={onClose}>
      <Field label="Name that others see">
        <input name="name" dir="auto" required={!external} autocomplete="off" defaultValue={player.displayName} />
      </Field>
      <small>
        Matches keep the name that the player sat down with.
        {external && " Leave it empty to go back to the name from your studio’s sign-in."}
      </small>
    </FormDialog>
  );
}

export function PasswordDialog({ player, onClose }: PlayerDialogProps) {
  const set = async (password: string) => {
    await admin.editPlayer({ playerId: player.id, password });
    tell("The password is set.");
  };
  return (
    <FormDialog
      title="Set a new password?"
      verb="Set the password"
      danger
      submit={(field) => set(field("password"))}
      onClose={onClose}
    >
      <p>
        The old one stops working, and{" "}
        <b>
          <Text text={player.username} />
        </b>{" "}
        is signed out on every device.
      </p>
      {/* Shown in the clear, as it has to be passed on, and so that the browser does not save it as the key. */}
      <Field label="New password, of 8 characters or more">
        <input name="password" required minLength={8} autocomplete="off" autocapitalize="none" spellcheck={false} />
      </Field>
    </FormDialog>
  );
}
