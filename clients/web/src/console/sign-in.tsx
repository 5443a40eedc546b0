// Asks for an admin key.

import { Form } from "../ui/action";
import { Field } from "../ui/fields";
import { keyLapsed, signIn } from "./admin";
import { Title } from "./parts/title";

export function SignIn() {
  return (
    <section class="card narrow stack sign-in">
      <Title text="Sign in" />
      {keyLapsed.value && (
        <p class="note" role="alert">
          The server no longer takes your key. Sign in with a current one.
        </p>
      )}
      <Form submit={(field) => signIn(field("key").trim())}>
        <Field label="Admin key">
          <input name="key" type="password" required autocomplete="off" />
        </Field>
        <small>
          Whoever runs this server can give you a key. Only this tab keeps it, and what you change is logged under its
          name.
        </small>
        <div class="row end">
          <button class="primary">Sign in</button>
        </div>
      </Form>
    </section>
  );
}
