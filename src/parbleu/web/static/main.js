import * as files from "./files.js";
import * as sentences from "./sentences.js";
import { byId, data, locale, say, switchLanguage, translate } from "./words.js";

function showView() {
  const shown = location.hash === "#files" ? "#files" : "#sentences";
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === shown ? "page" : null;
    document.querySelector(`${tab.hash}-view`).hidden = tab.hash !== shown;
  }
}

function showLanguage() {
  document.documentElement.lang = data.tags[locale];
  document.title = `${say("page.title")} · parbleu`;
  byId("language").lang = data.tags[locale === "en" ? "zh" : "en"];
  translate(document);
  sentences.refresh();
  files.refresh();
}

sentences.start((texts, settings) => {
  location.hash = "#files";
  files.useLines(texts, settings);
});
files.start();
addEventListener("hashchange", showView);
byId("language").onclick = () => {
  switchLanguage();
  showLanguage();
};
showView();
showLanguage();
byId("app").hidden = false;
