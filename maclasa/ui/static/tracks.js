// What the map and its readings share. A track is {name, style, points}, and perhaps
// {numbers, path, curves}. Its style is "star", "dots" or "line".

const INKS = ["#4f46e5", "#b45309", "#475569"];

const inkOf = (track, index) => INKS[track.style === "dots" ? 0 : index % INKS.length];
const numbersOf = (track) => track.numbers ?? track.points.map((_, step) => step + 1);
