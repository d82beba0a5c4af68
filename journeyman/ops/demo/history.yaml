# What happened at Harbourline, by how many days ago. script.py gives the shape. Mail goes to Wren unless `to` is given.
# A worker's `days` are those from today to its end date.
80:
  spawn:
    - name: Wren
      purpose: Answer questions about how we run the warehouse
      master: mia
      backup: ada
      places: [Operations, Cold Chain, Returns Hub, New Depot]
      days: 365
      spend_limit: 50
      call_limit: 500
  ask:
    - {by: mia, subject: Stock count, text: "When do we hold the stock count?", answer: last Friday}
    - {by: cy, subject: Parcels, text: "Who do we use for our parcels?", answer: Swiftpost}
72:
  ask:
    - {by: eli, subject: Visitors tomorrow, text: "Where must a visitor sign in?", answer: gatehouse, good: true}
64:
  spawn:
    - name: Heron
      purpose: Keep track of the move to the second depot
      master: ada
      backup: mia
      places: [New Depot]
      days: 120
      spend_limit: 20
      call_limit: 200
  share:
    - {by: di, space: northwind-desk, client: Northwind}
  back:
    - {place: Operations, saying: stock count, confirmed_by: [cy, di], approved_by: mia}
  ask:
    - {by: bo, subject: Spill in aisle 4, text: "How do I clean up a chemical spill?", answer: granules, good: true, comment: "Quick, and it told me where the kit is."}
    - {by: cy, subject: Overtime, text: "By when must overtime claims reach payroll?", answer: 20th}
    - {by: di, subject: Fire drill, text: "Where is the fire assembly point?", answer: car park}
    - {by: eli, to: heron, subject: Second depot, text: "Which unit did we decide to lease for the second depot?", answer: Quay Road}
51:
  ask:
    - {by: ada, subject: Pallet order, text: "Who do we buy our pallets from?", answer: Oakline, good: true}
    - {by: nia@northwind.example, subject: Collection on Thursday, text: "How do I book a refrigerated collection?", answer: "before 14:00", approved_by: mia}
    - {by: mia, to: heron, subject: Survey, text: "What did the surveyor find at Quay Road?", answer: asbestos}
43:
  ask:
    - {by: cy, subject: Stacking, text: "How high can we stack loaded pallets?", answer: two high}
    - by: eli
      subject: Dock leveller
      text: Who services the dock leveller?
      answer: I found nothing
      good: false
      comment: It is in the maintenance binder, which nobody has given to Wren. I had to phone Ada.
36:
  back:
    - {place: Cold Chain, saying: between 2 and 8, approved_by: di}
  ask:
    - {by: bo, subject: Vaccines, text: "At what temperature must Northwind's vaccines be kept?", answer: between 2 and 8, good: true}
    - {by: mia, subject: Cold room B, text: "What is the alarm in cold room B set to?", answer: 7 °C}
    - by: nia@northwind.example
      subject: Reports
      text: When are the temperature reports sent?
      answer: comes on Tuesday
      approved_by: mia
      adding: After a public holiday, the report comes on Tuesday.
    - {by: di, subject: Export order, text: "Can we export on our pallets?", answer: heat-treated}
    - {by: ada, subject: Auditors' visit, text: "Where are the spare vests?", answer: gatehouse door}
    - {by: bo, subject: My overtime, text: "When is a late overtime claim paid?", answer: month after}
29:
  ask:
    - {by: di, subject: Label printer, text: "How do I reset the label printer?", answer: feed button}
    - {by: eli, subject: Count, text: "When is the stock count?", answer: last Friday}
  # A question is passed to a person, and is then known. Di asks, since Mia is the only other lead of Di's places.
  talk:
    - {by: di, subject: Shutter key, text: "Who holds the spare key to the roller shutter?", answer: Shall I ask Mia}
    - {by: di, subject: "Re: Shutter key", answering: Shall I ask Mia, text: Yes please, answer: Mia}
    - {by: mia, subject: "Re: Di's question", answering: roller shutter, text: Greta at the gatehouse holds the spare key to the roller shutter., answer: share it with Operations}
    - {by: mia, subject: "Re: Re: Di's question", answering: share, text: "Yes", answer: shared with Operations}
22:
  spawn:
    - name: Finch
      purpose: Answer the returns team's questions about Contoso's rules
      master: di
      backup: cy
      places: [Returns Hub]
      days: 180
      spend_limit: 10
      call_limit: 5
  ask:
    - {by: cy, subject: Carrier, text: "Who do we use for our parcels?", answer: Redkite, good: true, comment: It knew about the change.}
    - {by: mia, subject: Stacking rule, text: "What did we decide about stacking loaded pallets?", answer: two high}
    - {by: eli, subject: Locked out, text: "Who holds the spare key to the roller shutter?", answer: Greta}
    - {by: di, subject: Grading, text: "How soon must a returned item be graded?", answer: 48 hours}
    - {by: cy, to: finch, subject: Batteries, text: "Where does an item with a swollen battery go?", answer: red bin, good: true}
13:
  back:
    - {place: Operations, saying: two high, confirmed_by: [bo, cy, di]}
  pause:
    - {by: ada, worker: Heron, reason: The move is on hold until the roof at Quay Road is made safe.}
  ask:
    - {by: bo, subject: Licence, text: "How often do forklift licences have to be renewed?", answer: three years}
    - {by: cy, subject: Forklift course, text: "When is the next forklift course?", answer: first Tuesday, good: true}
    - {by: mia, subject: Northwind's rate, text: "What storage rate did we agree with Northwind?", answer: "18.50"}
    - {by: ada, subject: Parcel account, text: "Which carrier do we use for our parcels?", answer: Redkite}
    - {by: eli, subject: New starter, text: "Where is the fire assembly point?", answer: car park}
7:
  spawn:
    - name: Robin
      purpose: Help new starters find their way in their first weeks
      master: eli
      backup: mia
      places: [Operations]
      days: 90
      spend_limit: 10
      call_limit: 100
  ask:
    - {by: di, subject: Late lorry, text: "Between which hours does our permit allow deliveries?", answer: "06:00 and 22:00"}
    - {by: ada, subject: Weekly digest, text: Send me the digest for Operations every Monday, answer: every Monday}
    - {by: ada, subject: Course, text: Remind me in 3 days to book Bo and Cy on the forklift course., answer: "I'll remind you"}
    - {by: di, subject: Pallet count, text: Add an action for Cy to count the blue pallets by tomorrow., answer: "I'm tracking these"}
    - {by: mia, subject: Grit, text: Remind me in 12 days to check the stock of grit., answer: "I'll remind you"}
# A week's digest is drawn as the clock enters the week, so this stop brings in what today's digest tells of.
3:
  apps:
    - {by: mia, place: New Depot, notes: [The rack layout is drawn at a scale of 1:200., I prefer tables to prose.]}
    - {by: mia, notes: [The label printer's driver needs a restart after each update.]}
    - {by: mia, remote: "git.harbourline.example/tools/rota", notes: [The rota tool reads its holidays from a spreadsheet.]}
  ask:
    - {by: bo, subject: Frost, text: "When do we grit the yard?", answer: frost is forecast}
    - {by: cy, subject: Sorting line, text: "When does the second sorting line go live?", answer: week 14}
0:
  unanswered:
    # Held for a lead, since it joins two clients.
    - {by: nia@northwind.example, cc: [omar@contoso.example], subject: Sharing a lorry, text: "Could our Thursday collection share a lorry with Contoso's?"}
    # Its reply waits for Mia's approval.
    - {by: nia@northwind.example, subject: Friday's collection, text: "By when must I mail the dispatch desk to book a refrigerated collection?"}
    # Waits for its paused worker.
    - {by: eli, to: heron, subject: Roof, text: "Is there a quote for the roof yet?"}
    # Quarantined, since it is too long to read.
    - {by: cy, subject: Scanner log, text: "Can you see why the scanner froze? Here is its log.", pasted_lines: 51000}
  ask:
    # These bring Finch near its call limit.
    - {by: cy, to: finch, subject: Grade B, text: "Where does grade B go?", answer: outlet}
    - {by: cy, to: finch, subject: Photographs, text: "Why do we photograph each grade B item?", answer: dispute}
    - {by: di, to: finch, subject: Shift plan, text: "Who will write the shift plan?", answer: Cy will write}
    - {by: di, to: finch, subject: Deadline, text: "How soon must a returned item be graded?", answer: 48 hours}
