// The dashboard asks only for trials after those that it has. An overview's trials are replaced when its run reaches
// phase two or its end, so the page is then loaded again. That also brings new studies into the list.
let stages;
async function watch() {
  const answer = await fetch("/dsmopt/stages").catch(() => null);
  if (answer?.ok) {
    const now = await answer.text();
    if (stages !== undefined && now !== stages) location.reload();
    stages = now;
  }
  setTimeout(watch, 2000);
}
watch();
