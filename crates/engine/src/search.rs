//! Information-set Monte Carlo tree search, for any game.
//!
//! Each round imagines a state that fits the bot's view, walks down one shared tree, plays on to the horizon, and
//! credits every choice on the way to the seat that made it. The tree branches only on what is public: moves, and their
//! effects. It lives in two growing lists; a round allocates nothing of its own.

use crate::{Chance, MAX_SEATS, QuickChance, Seat, Tactics};

/// What has happened since the root, as everyone saw it.
struct Node<G: Tactics> {
    /// The effect that led here; none at the root.
    effect: Option<G::Effect>,
    /// The next node that the same choice has led to.
    sibling: Option<u32>,
    first_choice: Option<u32>,
}

/// A move that has been open at a node, and how it has done.
struct Choice<G: Tactics> {
    seat: Seat,
    chosen: G::Move,
    /// The next choice at the same node.
    sibling: Option<u32>,
    first_node: Option<u32>,
    /// The rounds in which it was open: with secrets, not all that reached its node.
    offers: f32,
    tries: f32,
    gain: f32,
}

impl<G: Tactics> Choice<G> {
    /// An upper confidence bound on its gain.
    fn promise(&self) -> f32 {
        self.gain / self.tries + G::EXPLORATION * (self.offers.sqrt().sqrt() / self.tries).sqrt()
    }
}

pub(crate) struct Search<G: Tactics> {
    seat: Seat,
    candidates: Vec<G::Move>,
    chance: QuickChance,
    nodes: Vec<Node<G>>,
    choices: Vec<Choice<G>>,
    /// The choices made in this round.
    path: Vec<u32>,
    moves: Vec<G::Move>,
    moves_made: u32,
}

const ROOT: u32 = 0;

impl<G: Tactics> Search<G> {
    pub(crate) fn new(seat: Seat, candidates: Vec<G::Move>, chance: QuickChance) -> Self {
        let nodes = vec![Node { effect: None, sibling: None, first_choice: None }];
        Self {
            seat,
            candidates,
            chance,
            nodes,
            choices: Vec::new(),
            path: Vec::new(),
            moves: Vec::new(),
            moves_made: 0,
        }
    }

    /// Searches until `effort` moves have been made, and gives the candidate that was tried most.
    pub(crate) fn run(mut self, view: &G::View, effort: u32) -> G::Move {
        while self.moves_made < effort {
            let start = G::imagine(view, &mut self.chance);
            let mut state = start.clone();
            self.descend(&mut state);
            self.play_on(&mut state);
            self.credit(&start, &state);
        }
        std::iter::successors(self.nodes[ROOT as usize].first_choice, |&id| self.choices[id as usize].sibling)
            .map(|id| &self.choices[id as usize])
            .max_by(|a, b| a.tries.total_cmp(&b.tries).then(a.gain.total_cmp(&b.gain)))
            .map_or(self.candidates[0], |best| best.chosen)
    }

    /// Follows the tree until it has grown by a node, or the game ends.
    fn descend(&mut self, state: &mut G) {
        self.path.clear();
        self.moves.clone_from(&self.candidates);
        let (mut node, mut seat) = (ROOT, self.seat);
        loop {
            let (choice, chosen) = self.decide(node, seat);
            self.path.push(choice);
            let effect = state.apply(seat, chosen, &mut self.chance);
            self.moves_made += 1;
            let (Some(known), Some(next)) = (self.follow(choice, effect), state.to_move().first()) else { return };
            (node, seat) = (known, next);
            self.moves.clear();
            state.legal_moves(seat, &mut self.moves);
            state.shortlist(seat, &mut self.moves, &mut self.chance);
        }
    }

    /// The choice to follow from `node`, and the move to make for it.
    fn decide(&mut self, node: u32, seat: Seat) -> (u32, G::Move) {
        // Later secret moves are made at random and share one branch, or the seats after them would learn to answer.
        if node != ROOT && self.moves.iter().all(|&open| G::is_secret(open)) {
            let chosen = self.chance.pick(&self.moves);
            self.moves.truncate(1);
            return (self.select(node, seat), chosen);
        }
        let choice = self.select(node, seat);
        (choice, self.choices[choice as usize].chosen)
    }

    /// Chooses among `self.moves`: one that is new at this node if there is any, or else the most promising.
    fn select(&mut self, node: u32, seat: Seat) -> u32 {
        let first = self.nodes[node as usize].first_choice;
        let mut best = (f32::NEG_INFINITY, 0);
        let mut next = first;
        while let Some(id) = next {
            let choice = &mut self.choices[id as usize];
            next = choice.sibling;
            if let Some(open) = self.moves.iter().position(|&open| open == choice.chosen && seat == choice.seat) {
                self.moves.swap_remove(open);
                choice.offers += 1.0;
                let promise = choice.promise();
                if promise > best.0 {
                    best = (promise, id);
                }
            }
        }
        if self.moves.is_empty() {
            return best.1;
        }
        let (id, chosen) = (self.choices.len() as u32, self.chance.pick(&self.moves));
        self.choices.push(Choice {
            seat,
            chosen,
            sibling: first,
            first_node: None,
            offers: 1.0,
            tries: 0.0,
            gain: 0.0,
        });
        self.nodes[node as usize].first_choice = Some(id);
        id
    }

    /// The node that `choice` and its `effect` lead to, or `None` after adding it.
    fn follow(&mut self, choice: u32, effect: G::Effect) -> Option<u32> {
        let first = self.choices[choice as usize].first_node;
        let known = std::iter::successors(first, |&id| self.nodes[id as usize].sibling)
            .find(|&id| self.nodes[id as usize].effect == Some(effect));
        if known.is_none() {
            self.choices[choice as usize].first_node = Some(self.nodes.len() as u32);
            self.nodes.push(Node { effect: Some(effect), sibling: first, first_choice: None });
        }
        known
    }

    fn play_on(&mut self, state: &mut G) {
        for _ in 0..G::HORIZON {
            let Some(seat) = state.to_move().first() else { return };
            self.moves.clear();
            let chosen = state.hunch(seat, &mut self.moves, &mut self.chance);
            state.apply(seat, chosen, &mut self.chance);
            self.moves_made += 1;
        }
    }

    /// Credits each choice with what its seat gained since `start`. Counting from there takes out the luck of the
    /// imagined secrets, which would drown the difference between two moves.
    fn credit(&mut self, start: &G, end: &G) {
        let places = end.places();
        let mut gains = [None; MAX_SEATS];
        for &id in &self.path {
            let choice = &mut self.choices[id as usize];
            let seat = choice.seat;
            choice.tries += 1.0;
            choice.gain += *gains[seat.index()].get_or_insert_with(|| {
                places.as_ref().map_or_else(|| end.estimate(seat), |places| places.score(seat, G::TIE))
                    - start.estimate(seat)
            });
        }
    }
}
