// The header's button for who is playing, and its dialog.

import type { FunctionComponent } from "preact";
import { credentials } from "../api/clients";
import { accountsAllowed } from "../api/offer";
import { Dialog } from "../ui/dialog";
import { CreateAccount, SignIn } from "./entrance";
import { closePane, Open, type Pane, pane } from "./panes";
import { ChangePassword, Profile, Remove, Rename } from "./profile";

const PANES: Record<Pane, [title: string, content: FunctionComponent]> = {
  signIn: ["Sign in", SignIn],
  create: ["Create an account", CreateAccount],
  profile: ["Your profile", Profile],
  rename: ["Change your name", Rename],
  password: ["Change your password", ChangePassword],
  remove: ["Delete your profile?", Remove],
};

export function AccountButton() {
  const me = credentials.value;
  const [title, Content] = pane.value ? PANES[pane.value] : [];
  return (
    <div class="account">
      {me && <Open to="profile" text={me.displayName} />}
      {!me && accountsAllowed.value && <Open to="signIn" text="Sign in" />}
      {title && Content && (
        <Dialog key={title} title={title} onClose={closePane}>
          <Content />
        </Dialog>
      )}
    </div>
  );
}
