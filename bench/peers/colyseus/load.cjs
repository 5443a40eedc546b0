// The real colyseus.js client. Each match takes a new room (2 HTTP calls, 2 WebSockets).
const { Client } = require('colyseus.js');
const { match, run, PORT } = require('../harness.cjs');
const client = new Client(`ws://127.0.0.1:${PORT}`);

run(async () => {
  let rooms, current;
  const listen = (room, player) => {
    room.onMessage('update', ({ version, board }) => current.seen(player, version, board));
    return room;
  };
  const join = async () => {
    const first = listen(await client.create('fill'), 0);
    rooms = [first, listen(await client.joinById(first.roomId), 1)];
  };
  const send = (player, version) => rooms[player].send('move', { version, cell: version });
  await join();
  return async (pace) => {
    for (;;) {
      await (current = match(pace, send)).done;
      await Promise.all(rooms.map((room) => room.leave()));
      await join();
    }
  };
});
