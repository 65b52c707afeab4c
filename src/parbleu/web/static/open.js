// Shows a report that the calculator's tab holds in memory.
const report = location.hash.slice(1);
if (report.startsWith(`blob:${location.origin}/`)) location.replace(report);
