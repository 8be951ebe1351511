// One document's paints and shifts. Times are in milliseconds from `origin`, at which that document began to load.
(() => {
  const entries = (type) => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type, buffered: true });
    const found = observer.takeRecords();
    observer.disconnect();
    return found;
  };
  const largest = entries("largest-contentful-paint").at(-1);
  return {
    origin: performance.timeOrigin,
    first_paint: performance.getEntriesByName("first-contentful-paint")[0]?.startTime ?? null,
    largest_paint: largest?.startTime ?? null,
    largest_size: largest?.size ?? 0,
    shifts: entries("layout-shift").map((shift) => [shift.startTime, shift.value]),
    window: [innerWidth, innerHeight],
  };
})();
