// The dashboard asks only for the trials after those that it holds, but an overview's trials are replaced when its run
// reaches phase two, resumes or ends. So all are fetched, and the page is loaded again if those that it holds changed.
const stockFetch = window.fetch;
const held = new Map();
window.fetch = async (address, options) => {
  const [, study, after] = String(address).match(/^(.*\/api\/studies\/\d+)\?after=(\d+)$/) ?? [];
  const heldWhenAsked = held.get(study) ?? []; // the page appends to these, whatever other answers come meanwhile
  const answer = await stockFetch(study ?? address, options);
  if (!study || !answer.ok) return answer;
  const detail = await answer.json();
  const first = (trials) => JSON.stringify(trials.slice(0, after));
  if (first(heldWhenAsked) !== first(detail.trials)) {
    location.reload();
    return new Promise(() => {}); // the old trials are never drawn with the new
  }
  held.set(study, detail.trials);
  return Response.json({ ...detail, trials: detail.trials.slice(after) });
};

// The list is loaded again when a run adds a study.
let listed;
setInterval(async () => {
  if (!/\/dashboard\/?$/.test(location.pathname)) return;
  const answer = await stockFetch("/api/studies").catch(() => null);
  const now = answer?.ok ? await answer.text() : listed;
  if (listed && now !== listed) location.reload();
  listed = now;
}, 2000);
