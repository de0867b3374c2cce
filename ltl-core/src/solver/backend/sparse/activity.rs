//! VSIDS: a heap of the variables that recent conflicts were about.

const ABSENT: u32 = u32::MAX;
const DECAY: f32 = 0.95;

pub(super) struct Activity {
    scores: Vec<f32>,
    places: Vec<u32>,
    heap: Vec<u32>,
    increment: f32,
}

impl Activity {
    pub fn new() -> Self {
        Self { scores: Vec::new(), places: Vec::new(), heap: Vec::new(), increment: 1.0 }
    }

    pub fn add_var(&mut self) {
        self.scores.push(0.0);
        self.places.push(ABSENT);
    }

    pub fn bump(&mut self, var: usize) {
        self.scores[var] += self.increment;
        if self.places[var] != ABSENT {
            self.sift_up(self.places[var] as usize, var as u32);
        }
    }

    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > 1e30 {
            self.scores.iter_mut().for_each(|score| *score *= 1e-30);
            self.increment *= 1e-30;
        }
    }

    /// Queues `var`, unless no conflict was ever about it.
    pub fn offer(&mut self, var: usize) {
        if self.places[var] == ABSENT && self.scores[var] > 0.0 {
            self.heap.push(var as u32);
            self.sift_up(self.heap.len() - 1, var as u32);
        }
    }

    pub fn clear(&mut self) {
        for var in self.heap.drain(..) {
            self.places[var as usize] = ABSENT;
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        let last = self.heap.pop()?;
        let top = self.heap.first().copied().unwrap_or(last);
        if !self.heap.is_empty() {
            self.sift_down(last);
        }
        self.places[top as usize] = ABSENT;
        Some(top as usize)
    }

    fn score_at(&self, place: usize) -> f32 {
        self.scores[self.heap[place] as usize]
    }

    fn put(&mut self, place: usize, var: u32) {
        self.heap[place] = var;
        self.places[var as usize] = place as u32;
    }

    fn sift_up(&mut self, mut place: usize, var: u32) {
        while place > 0 && self.score_at((place - 1) / 2) < self.scores[var as usize] {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, var);
    }

    fn sift_down(&mut self, var: u32) {
        let mut place = 0;
        while 2 * place + 1 < self.heap.len() {
            let mut child = 2 * place + 1;
            if child + 1 < self.heap.len() && self.score_at(child + 1) > self.score_at(child) {
                child += 1;
            }
            if self.score_at(child) <= self.scores[var as usize] {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, var);
    }
}
