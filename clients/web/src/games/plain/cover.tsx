// A cover for a game that has no art: its initial on a card, on a colour of its own.

export function Cover({ title }: { title: string }) {
  const letters = Array.from(title.trim());
  const hue = letters.reduce((hash, letter) => (hash * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  const [dark, light] = [`hsl(${hue} 38% 30%)`, `hsl(${hue} 45% 72%)`];
  return (
    <svg class="cover plain" viewBox="0 0 400 200" aria-hidden="true">
      <rect width={400} height={200} fill={dark} />
      <circle cx={200} cy={230} r={190} fill="#fff1" />
      {[-22, 22, 0].map((angle) => (
        <g key={angle} transform={`rotate(${angle} 200 240)`}>
          <rect class="shadow" x={156} y={40} width={92} height={128} rx={10} />
          <rect x={154} y={36} width={92} height={128} rx={10} fill={angle ? light : "#fff8e7"} />
          <rect x={161} y={43} width={78} height={114} rx={6} fill="none" stroke={angle ? "#fff8" : light} />
        </g>
      ))}
      <text x={200} y={122} fill={dark}>
        {letters[0]?.toUpperCase()}
      </text>
    </svg>
  );
}
