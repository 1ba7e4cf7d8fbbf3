// The state of the run at any of its moments, from the changes that the monitor recorded.

const ENDINGS = new Set(["finished", "failed", "stopped"]);
const BEHIND = { skipped: "skipped", failed: "failed", stopped: "failed", unconfirmed: "failed" };

class Replay {
  constructor(data) {
    this.data = data;
    this.moments = data.moments;
    this.duration = this.moments.at(-1).time;
    this.events = this.moments.flatMap(({ events, time, plan }, moment) =>
      events.map((event) => ({ ...event, time, plan, moment })));
    this.disturbances = data.disturbances.map(([time, cause]) =>
      ({ kind: "disturbance", time, cause, moment: this.momentAt(time) }));
    this.tries = this.findTries();
    this.facts = new Uint8Array(data.facts.length);
    this.ahead = data.plans.map((plan) => new Uint8Array(plan.steps.length).fill(1));
    this.position = -1;
  }

  // Each start of a step, with how and when it ended.
  findTries() {
    const tries = [], latest = new Map();
    this.events.forEach((event, place) => {
      const key = `${event.performer} ${event.step}`, earlier = latest.get(key);
      if (event.kind === "started") {
        const before = this.events[place - 1], repeated = before.kind === "repeated";
        const cause = repeated ? before.cause : event.cause;
        tries.push({ ...event, cause, repeated, end: this.duration, until: Infinity, ending: "running" });
        latest.set(key, tries.at(-1));
      } else if (earlier && ENDINGS.has(event.kind)) {
        Object.assign(earlier, { end: event.time, until: event.moment, ending: event.kind });
      } else if (earlier && event.kind === "unconfirmed") {
        Object.assign(earlier, { until: event.moment, ending: event.kind });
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

  // "" for a causal link that does not cross the cut, and so is not in the kernel. A false literal is
  // masked if the monitor does not count it: a step under way is changing it, or a skip went around it.
  verdict([supplier, consumer, fact, positive]) {
    if (this.moment.plan < 0 || this.isAhead(supplier) || !this.isAhead(consumer)) return "";
    if (Boolean(this.facts[fact]) === positive) return "true";
    return this.moment.holds || this.states[consumer] === "running" ? "masked" : "false";
  }

  literal([, , fact, positive]) {
    return positive ? this.data.facts[fact] : `(not ${this.data.facts[fact]})`;
  }
}
