// Speaking aloud. Some voices, a browser's default among them, send the text to a remote service,
// so every utterance is given a voice that is on this device.

import { byId } from "./dom.js";
import { settings } from "./settings.js";

const synthesis = window.speechSynthesis;
const localVoices = () => (synthesis?.getVoices() ?? []).filter((voice) => voice.localService);
let latest = null;

function chosenVoice() {
  const voices = localVoices();
  return (
    voices.find((voice) => voice.voiceURI === settings.voice) ??
    voices.find((voice) => voice.default) ??
    voices.find((voice) => voice.lang.startsWith(navigator.language.slice(0, 2))) ??
    voices[0]
  );
}

export function listVoices() {
  const list = () => {
    const options = localVoices().map(
      (voice) => new Option(`${voice.name} (${voice.lang})`, voice.voiceURI),
    );
    const select = byId("choices").elements.voice;
    select.replaceChildren(...(options.length ? options : [new Option("None installed", "")]));
    select.value = chosenVoice()?.voiceURI ?? "";
  };
  synthesis?.addEventListener("voiceschanged", list);
  list();
}

/** Resolves when the text has been spoken, or stopped. */
export function speak(text) {
  const voice = chosenVoice();
  if (!voice) {
    const remedy = "Install one in its speech settings. Online voices would send your text away.";
    return Promise.reject(new Error(`This device has no voice of its own. ${remedy}`));
  }
  stopSpeaking();
  return new Promise((resolve, reject) => {
    // Chromium drops the events of an utterance that nothing refers to.
    latest = Object.assign(new SpeechSynthesisUtterance(text), {
      voice,
      lang: voice.lang,
      rate: Number(settings.rate),
      onend: resolve,
      onerror: ({ error }) =>
        ["canceled", "interrupted"].includes(error)
          ? resolve()
          : reject(new Error(`The voice failed (${error}). Choose another in Settings.`)),
    });
    synthesis.speak(latest);
  });
}

export function stopSpeaking() {
  synthesis?.cancel();
  latest?.onend(); // Not every browser reports a cancelled utterance.
}
