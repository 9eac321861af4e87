// Pages work without this, but for the one that takes a link's code. It only makes them quicker to use.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function showFieldsThatApply() {
  for (const field of all("[data-when]")) {
    const values = new FormData(field.closest("form"));
    field.hidden = [...new URLSearchParams(field.dataset.when)].some(([name, value]) => values.get(name) !== value);
  }
  for (const group of all(".group:has([data-when])")) {
    group.hidden = !group.querySelector(".field:not([hidden])");
  }
}

let liveTimer, liveRequest;
function updateLive(form) {
  clearTimeout(liveTimer);
  liveTimer = setTimeout(async () => {
    liveRequest?.abort();
    liveRequest = new AbortController();
    const body = new URLSearchParams(new FormData(form));
    body.set("_live", "yes");
    const html = await fetch(location.href, { method: "POST", body, signal: liveRequest.signal }).then((reply) => reply.text()).catch(() => null);
    const fresh = html && parse(html).getElementById("live");
    if (fresh) document.getElementById("live").replaceChildren(...fresh.childNodes);
  }, 150);
}

function replaceMain(html) {
  const fresh = parse(html).querySelector("main");
  if (!fresh) return location.reload();
  document.querySelector("main").replaceWith(fresh);
  start();
}

async function refresh() {
  const html = await fetch(location.href).then((reply) => reply.ok && !reply.redirected && reply.text()).catch(() => null);
  if (html) replaceMain(html);
  else setTimeout(refresh, 5000);
}

// Only XMLHttpRequest reports how much of a file has been sent.
function upload(form, bar) {
  const request = new XMLHttpRequest();
  request.upload.onprogress = (sent) => Object.assign(bar, { hidden: false, max: sent.total, value: sent.loaded });
  request.onerror = () => form.submit();
  request.onload = () => {
    if (request.responseURL === location.href) replaceMain(request.responseText);
    else location.assign(request.responseURL);
  };
  request.open("POST", location.href);
  request.send(new FormData(form));
}

document.addEventListener("input", ({ target }) => {
  showFieldsThatApply();
  if (target.form?.hasAttribute("data-live")) updateLive(target.form);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  const bar = form.querySelector(":scope > progress");
  if (bar && form.querySelector("[type=file]").files[0]?.size > 2e6) {
    event.preventDefault();
    upload(form, bar);
  }
});

// The Back button brings a page back as it was left.
addEventListener("pageshow", () => all("form").forEach((form) => (form.ariaBusy = null)));

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  await navigator.clipboard.writeText(target.dataset.copy);
  target.textContent = target.dataset.done;
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[role=search] input");
  if (event.key !== "/" || !search || event.target.closest("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
});

function start() {
  showFieldsThatApply();
  (document.querySelector("[aria-invalid]") ?? document.querySelector("[role=alert]"))?.focus();
  document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  document.querySelector("[data-automatic]")?.submit();
  if (document.querySelector("[data-refresh]")) setTimeout(refresh, 1000);

  // A link's code is after the #, where no server or proxy is sent it. It goes only in the form's own request.
  document.querySelector("[name=link_code]")?.form.addEventListener("formdata", ({ formData }) => formData.set("link_code", location.hash.slice(1)));
}

start();
