// Usage: node provider.mjs PORT WORKSPACE_URL. It makes a new signing key at every start, and takes any login.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import Provider from "oidc-provider";

const [port, workspace] = process.argv.slice(2);
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [{ ...key, kid: randomUUID() }] },
  claims: { openid: ["sub"], email: ["email", "email_verified"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@example.test`, email_verified: true }) }),
  clients: [
    { client_id: "holdtrue", client_secret: "a secret/with+signs", redirect_uris: [`${workspace}/sign-in/callback`] },
    { client_id: "ci", client_secret: "ci", grant_types: ["client_credentials"], redirect_uris: [], response_types: [] },
  ],
  features: {
    clientCredentials: { enabled: true },
    resourceIndicators: { getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }) },
  },
}).listen(port, "127.0.0.1", () => console.log("listening"));
