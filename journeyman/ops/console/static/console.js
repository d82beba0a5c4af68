// Small conveniences. Every form works without them.
document.addEventListener("click", (event) => {
  if (event.target.closest("[data-prints]")) window.print();
});
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector("form[data-at-once]")?.requestSubmit();
  document.querySelector("[role=alert]")?.focus();
});

// Files: a drop anywhere on the form chooses them, and sending them shows its progress.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const form = event.target.closest?.("form.drop");
    if (!form) return;
    event.preventDefault();
    form.classList.toggle("over", type === "dragover");
    if (type !== "drop" || !event.dataTransfer.files.length) return;
    form.elements.files.files = event.dataTransfer.files;
    form.requestSubmit();
  });
}
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.enctype !== "multipart/form-data") return;
  event.preventDefault();
  const [bar, status, button] = ["progress", "[role=status]", "button"].map((each) => form.querySelector(each));
  if (button.disabled) return;
  const request = new XMLHttpRequest();
  request.upload.onprogress = (sent) => Object.assign(bar, { max: sent.total, value: sent.loaded });
  request.onloadend = () => {
    if (request.status === 200) return window.location.assign(request.responseURL);
    const refusal = request.response?.querySelector("[role=alert]") ?? request.response?.querySelector("main p");
    status.textContent = refusal?.textContent ?? "The files didn't arrive. Check their size and your connection.";
    [bar.hidden, button.disabled] = [true, false];
  };
  [bar.hidden, button.disabled, status.textContent] = [false, true, ""];
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(new FormData(form));
});
