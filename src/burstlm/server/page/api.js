// Requests to the server that sent this page.

/** The browser's storage holds settings and a random name, never text. It may be switched off. */
export function remembered(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(`burstlm.${key}`, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(`burstlm.${key}`));
  } catch {
    return value ?? null;
  }
}

const client =
  remembered("client") ??
  remembered("client", crypto.getRandomValues(new Uint32Array(4)).join("-"));

export async function ask(request, fields = {}) {
  const token = location.hash.match(/token=([^&]+)/)?.[1];
  const response = await fetch(request, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ client, ...fields }),
  }).catch(() => {
    throw new Error("The server is not answering. You can still write, speak and copy.");
  });
  const answer = await response.json().catch(() => ({ error: "The server is busy. Try again." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}
