// The state of the run at any of its moments, from the changes that the monitor recorded.

const ENDINGS = new Set(["finished", "failed", "stopped"]);
const BEHIND = { skipped: "skipped", failed: "failed", stopped: "failed", unconfirmed: "failed" };

class Replay {
  constructor(data) {
    this.data = data;
    this.moments = data.moments;
    this.duration = data.seconds;
    this.events = this.moments.flatMap(({ events, time, plan }, moment) => {
      const adoption = events.findLastIndex(({ kind }) => kind === "planned"); // what precedes it is about the plan before
      return events.map((event, place) => {
        const cause = place === adoption ? `Plan ${plan + 1}: ${event.cause}` : event.cause;
        return { ...event, cause, time, moment, plan: place < adoption ? plan - 1 : plan };
      });
    });
    this.disturbances = data.disturbances.map(([time, cause]) =>
      ({ kind: "disturbance", time, cause, moment: this.momentAt(time) }));
    this.tries = this.findTries();
    this.triesOf = Map.groupBy(this.tries, (each) => `${each.performer} ${each.step}`);
    this.waits = data.waits.map((wait) => ({ ...wait, within: wait.running && this.tryAt(wait) }));
    this.facts = new Uint8Array(data.facts.length);
    this.ahead = data.plans.map((plan) => new Uint8Array(plan.steps.length).fill(1));
    this.position = -1;
  }

  // Time has passed, and nothing else has changed.
  lengthen(data) {
    [this.data, this.duration] = [data, data.seconds];
    for (const each of [...this.tries, ...this.waits]) if (each.end === undefined) each.subject = null;
  }

  tryAt({ performer, step, moment }) {
    return this.triesOf.get(`${performer} ${step}`)?.findLast((each) => each.moment <= moment);
  }

  // Each start of a step, with how and when it ended.
  findTries() {
    const tries = [], latest = new Map();
    this.events.forEach((event, place) => {
      const key = `${event.performer} ${event.step}`, earlier = latest.get(key);
      if (event.kind === "started") {
        const before = this.events[place - 1], repeated = before.kind === "repeated";
        const cause = repeated ? before.cause : event.cause;
        tries.push({ ...event, cause, repeated, until: Infinity, ending: "running" });
        latest.set(key, tries.at(-1));
      } else if (earlier && ENDINGS.has(event.kind)) {
        Object.assign(earlier, { end: event.time, until: event.moment, ending: event.kind, trouble: event.cause || earlier.trouble });
      } else if (earlier && event.kind === "stopping") {
        earlier.trouble = event.cause;
      } else if (earlier && event.kind === "unconfirmed") {
        Object.assign(earlier, { until: event.moment, ending: event.kind, trouble: event.cause });
      }
    });
    // A step that has finished is still under way until its effects are seen, and it crosses the cut.
    for (const each of tries.filter(({ ending }) => ending === "finished")) {
      const settled = ({ plan, steps }) => plan !== each.plan || steps.includes(each.index);
      while (each.until < this.moments.length - 1 && !settled(this.moments[each.until])) each.until += 1;
    }
    return tries;
  }

  momentAt(time) {
    return Math.max(0, this.moments.findLastIndex((moment) => moment.time <= time));
  }

  // A change undoes itself, so the same walk goes forwards and backwards.
  seek(position) {
    const [from, to] = [this.position, position].sort((a, b) => a - b);
    for (const { facts, steps, plan } of this.moments.slice(from + 1, to + 1)) {
      for (const fact of facts) this.facts[fact] ^= 1;
      for (const step of steps) this.ahead[plan][step] ^= 1;
    }
    this.position = position;
    this.moment = this.moments[position];
    const number = Math.max(this.moment.plan, 0), ahead = this.ahead[number] ?? [];
    this.plan = this.data.plans[number];
    this.states = Array.from(ahead, (left) => (left ? "ahead" : "behind"));
    for (const { moment, plan, kind, index } of this.events) {
      if (moment > position) break;
      if (plan !== number || index === undefined || ahead[index]) continue;
      this.states[index] = BEHIND[kind] ?? "behind";
    }
    for (const { moment, until, plan, index } of this.tries) {
      if (plan === number && moment <= position && position < until) this.states[index] = "running";
    }
    this.isAhead = (step) => step === ahead.length || ahead[step] === 1;
    this.kernel = ahead.reduce((count, left) => count + 1 - left, 1);
    this.front = Math.max(0, ahead.includes(1) ? ahead.indexOf(1) : ahead.length - 1);
  }

  // "" for a causal link that does not cross the cut, and so is not in the kernel. Only the monitor says
  // which literals broke it. Any other false one is masked: a step under way is changing it, or a skip went around it.
  verdict([supplier, consumer, fact, positive]) {
    if (this.moment.plan < 0 || this.isAhead(supplier) || !this.isAhead(consumer)) return "";
    if (this.moment.broken?.false.some(([each, sign]) => each === fact && sign === positive)) return "false";
    return Boolean(this.facts[fact]) === positive ? "true" : "masked";
  }

  literal([, , fact, positive]) {
    return positive ? this.data.facts[fact] : `(not ${this.data.facts[fact]})`;
  }
}
