// A request to the app's server. A refusal is thrown, in the server's words.
const GONE = "The app has stopped. Your answers are saved: run the same command, and open the address that it prints.";

async function ask(path, parameters = [], body = undefined) {
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, sent).catch(() => null);
  if (!response || response.status === 403) throw new Error(GONE);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
