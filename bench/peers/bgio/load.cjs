// Raw socket.io messages, as the boardgame.io client sends them. One WebSocket per player, kept between matches.
const { io } = require('socket.io-client');
const { match, run, PORT } = require('../harness.cjs');

run(async (n) => {
  let id, current, round = 0;
  const sockets = [0, 1].map((player) =>
    io(`http://127.0.0.1:${PORT}/fill`, { transports: ['websocket'], forceNew: true, reconnection: false })
      .on('update', (_, state) => current.seen(player, state._stateID, state.G.board))
      .on('disconnect', (reason) => { throw Error(reason); }));
  const join = async () => { // syncing to an unknown id creates the match
    id = `${n}-${round++}`;
    for (const [player, socket] of sockets.entries())
      await new Promise((resolve) => socket.once('sync', resolve).emit('sync', id, `${player}`, undefined, 2));
  };
  const send = (player, version) => sockets[player].emit('update',
    { type: 'MAKE_MOVE', payload: { type: 'place', args: [version], playerID: `${player}` } }, version, id, `${player}`);
  await join();
  return async (pace) => {
    for (;;) {
      await (current = match(pace, send)).done;
      await join();
    }
  };
});
